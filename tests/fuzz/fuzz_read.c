/* Decoding, recognising and reading any format, and merging what was read. The seeds choose which
 * reader gets the attention. */
#include "check_run.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    tare_run *run, *merged;
    tare_status status = tare_run_parse(&run, (const char *)data, size, NULL, NULL);

    if (status != TARE_OK && (status != TARE_ERR_FORMAT || run))
        abort();
    if (status != TARE_OK)
        return 0;
    check_run(run);
    if (tare_run_merge(&merged, (const tare_run *[]){run, run}, 2) == TARE_OK)
        check_run(merged);
    tare_run_free(merged);
    tare_run_free(run);
    return 0;
}
