/* The strict reader of Runs. */
#include "check_run.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    tare_run *run;

    if (tare_run_from_json(&run, (const char *)data, size, NULL) == TARE_OK)
        check_run(run);
    tare_run_free(run);
    return 0;
}
