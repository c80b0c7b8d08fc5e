/* Whatever opens must be shown safely, and must survive being saved and opened again. */
#ifndef FUZZ_CHECK_RUN_H
#define FUZZ_CHECK_RUN_H

#include <stdlib.h>
#include <string.h>
#include <tare/tare.h>

static inline void check_run(const tare_run *run)
{
    tare_report_options view = {.size = sizeof view, .environment = true};
    tare_run *reopened;
    char *report, *saved, *saved_again, *page;

    if (tare_report_text(&report, run, &view) != TARE_OK || strpbrk(report, "\033\r\a") ||
        tare_run_to_json(&saved, run) != TARE_OK ||
        tare_run_from_json(&reopened, saved, strlen(saved), NULL) != TARE_OK ||
        tare_run_to_json(&saved_again, reopened) != TARE_OK || strcmp(saved, saved_again) != 0)
        abort();
    if (tare_report_html(&page, run, NULL) != TARE_OK)
        abort();
    tare_free(page);
    tare_free(report);
    tare_free(saved);
    tare_free(saved_again);
    tare_run_free(reopened);
}

#endif
