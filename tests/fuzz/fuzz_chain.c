#include <stdlib.h>
#include <tare/tare.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    tare_plan_options options = {.size = sizeof options, .budget = "70%", .slots = 32};
    tare_chain *chain;
    tare_plan *plan;
    char *report;
    if (tare_chain_from_json(&chain, (const char *)data, size, NULL) != TARE_OK)
        return 0;

    if (tare_plan_new(&plan, chain, &options) == TARE_OK) {
        const tare_plan_row *row = tare_plan_row_at(plan, 0);
        if (row->optimal && tare_schedule_get_info(row->optimal)->peak_bytes > row->budget_bytes)
            abort();
        if (tare_report_plan(&report, plan, NULL) == TARE_OK)
            tare_free(report);
        tare_plan_free(plan);
    }
    tare_chain_free(chain);
    return 0;
}
