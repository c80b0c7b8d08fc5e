/* Results as one HTML page, with inline charts. It needs no network, and no scripts but to sort,
 * filter and zoom. See docs/report/reports.md. */
#ifndef TARE_HTML_H
#define TARE_HTML_H

#include <tare/bisect.h>
#include <tare/changes.h>
#include <tare/profile.h>
#include <tare/rank.h>

TARE_BEGIN_DECLS

/* Each adds to the page. */
typedef struct tare_html_options {
    size_t size;
    const char *title;
    const tare_run *baseline; /* drawn beside the Run */
    const tare_run *findings; /* default: the Run's comparisons, or its check against `baseline` */
    const tare_standings *standings; /* default: those of the Run's contenders, if it has any */
    const tare_history *history;
    const tare_history_view *view;   /* of the history */
    const tare_bisection *bisection; /* without a Run, that of its two ends follows */
    bool fragment;                   /* one element to put in another page, such as a notebook */
    const tare_profile *profile;
} tare_html_options;
#define TARE_HTML_OPTIONS_INIT                                                           \
    {                                                                                    \
        sizeof(tare_html_options), NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL \
    }

/* `run` may be NULL. Release the text with tare_free. */
TARE_API tare_status tare_report_html(char **out, const tare_run *run,
                                      const tare_html_options *options);

TARE_END_DECLS

#endif
