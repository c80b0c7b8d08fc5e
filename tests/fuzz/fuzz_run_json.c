/* Whatever opens must be shown safely, and must survive being saved and opened again. */
#include <stdlib.h>
#include <string.h>
#include <tare/tare.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    tare_report_options view = {.size = sizeof view, .environment = true};
    tare_run *run, *reopened;
    char *report, *saved, *saved_again;

    if (tare_run_from_json(&run, (const char *)data, size, NULL) != TARE_OK)
        return 0;
    if (tare_report_text(&report, run, &view) != TARE_OK || strpbrk(report, "\033\r\a") ||
        tare_run_to_json(&saved, run) != TARE_OK ||
        tare_run_from_json(&reopened, saved, strlen(saved), NULL) != TARE_OK ||
        tare_run_to_json(&saved_again, reopened) != TARE_OK || strcmp(saved, saved_again) != 0)
        abort();
    tare_free(report);
    tare_free(saved);
    tare_free(saved_again);
    tare_run_free(run);
    tare_run_free(reopened);
    return 0;
}
