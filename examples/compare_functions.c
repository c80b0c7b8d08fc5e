/* Does it matter in which order a matrix is summed? */
#include <stdio.h>
#include <tare/tare.h>

#define N 256
static int matrix[N][N];

static int by_rows(void *context)
{
    int(*cells)[N] = context, sum = 0;

    for (int row = 0; row < N; row++)
        for (int column = 0; column < N; column++)
            sum += cells[row][column];
    TARE_KEEP(sum); /* or the compiler would drop the loop */
    return 0;
}

static int by_columns(void *context)
{
    int(*cells)[N] = context;

    for (int column = 0; column < N; column++) {
        int sum = 0;
        for (int row = 0; row < N; row++)
            sum += cells[row][column];
        TARE_KEEP(sum);
    }
    return 0;
}

int main(void)
{
    tare_function functions[] = {TARE_FUNCTION_INIT("by rows", by_rows, matrix),
                                 TARE_FUNCTION_INIT("by columns", by_columns, matrix)};
    tare_run *run = NULL;
    char *report = NULL;

    for (int i = 0; i < N * N; i++)
        matrix[i / N][i % N] = i % 7;
    functions[0].bytes = functions[1].bytes = sizeof matrix;

    bool done = tare_run_new(&run) == TARE_OK &&
                tare_compare_functions(run, functions, 2, NULL) == TARE_OK &&
                tare_report_text(&report, run, NULL) == TARE_OK;
    if (done)
        fputs(report, stdout);
    else
        fprintf(stderr, "%s\n", tare_last_error());
    tare_free(report);
    tare_run_free(run);
    return done ? 0 : 1;
}
