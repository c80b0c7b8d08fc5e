/* Times a loop that reads blocks and sums them, and says which of the two holds it back. */
#include <stdio.h>
#include <tare/tare.h>

typedef struct reader {
    FILE *file;
    unsigned char block[1 << 16];
    size_t length;
} reader;

static int read_block(void *context)
{
    reader *in = context;

    in->length = fread(in->block, 1, sizeof in->block, in->file);
    return in->length > 0 ? 0 : TARE_END_OF_DATA;
}

static int sum_block(void *context)
{
    const reader *in = context;
    unsigned sum = 0;

    for (size_t i = 0; i < in->length; i++)
        sum += in->block[i];
    TARE_KEEP(sum);
    return 0;
}

int main(void)
{
    static reader in;
    tare_batches *batches;
    tare_steady_state steady = TARE_STEADY_STATE_INIT;

    in.file = fopen("/dev/urandom", "rb");
    if (!in.file)
        return 1;

    tare_pipeline pipeline = TARE_PIPELINE_INIT(read_block, &in);
    pipeline.process = sum_block;
    pipeline.max_batches = 500;
    bool done = tare_time_pipeline(&batches, &pipeline) == TARE_OK &&
                tare_find_steady_state(&steady, batches) == TARE_OK;
    if (done)
        printf("%.0f blocks a second, with %.0f%% of the time spent reading\n",
               steady.elements_per_second.estimate, 100 * steady.fetch_share);
    else
        fprintf(stderr, "%s\n", tare_last_error());
    tare_batches_free(batches);
    fclose(in.file);
    return done ? 0 : 1;
}
