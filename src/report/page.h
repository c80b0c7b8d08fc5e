/* The sections of a page. Each writes nothing unless the results hold what it shows. */
#ifndef TARE_REPORT_PAGE_H
#define TARE_REPORT_PAGE_H

#include <tare/html.h>

#include "analyze/history/history_selection.h"
#include "core/model/builtins.h"
#include "render/plot.h"

typedef struct tare_page {
    tare_buffer *out;
    const tare_run *run, *baseline, *findings; /* any may be NULL */
    const tare_standings *standings;           /* as given, or else of the Run's contenders */
    bool has_given_standings;
    const tare_history_selection *selection;
    const tare_bisection *bisection;
    const char *heading; /* of the section under way, until it has been written */
} tare_page;

/* A section calls this before it writes anything. */
tare_buffer *tare_page_begin(tare_page *page);

/* Of the Run, unless the caller gave standings. NULL if it has nothing of that kind. */
tare_standings *tare_page_rank(tare_page *page, tare_rank_options options);

void tare_html_answer(tare_page *page);
/* The headline, if the page is of a bisection. */
bool tare_html_bisection_answer(const tare_page *page);
void tare_html_bisection(tare_page *page);
void tare_html_verdicts(tare_page *page);
void tare_html_jobs(tare_page *page);
void tare_html_quantization(tare_page *page);
void tare_html_checkpointing(tare_page *page);
void tare_html_history(tare_page *page);
void tare_html_rankings(tare_page *page);
void tare_html_scaling(tare_page *page);
void tare_html_results(tare_page *page);
void tare_html_breakdowns(tare_page *page);
void tare_html_timelines(tare_page *page);
void tare_html_samples(tare_page *page);
void tare_html_conditions(tare_page *page);

/* `time`, or else its first primary metric, or else its first. NULL without any. */
const tare_metric *tare_main_metric(const tare_run *run, const tare_point *point);
bool tare_is_of_scenario(const tare_point *point, const char *scenario);
/* A quantization scheme's speed and error, for all layers together. */
bool tare_is_whole_scheme(const tare_point *point);
void tare_html_label(tare_buffer *out, const char *tag, const tare_point *point);

/* NULL if it never changed. */
const tare_change *tare_latest_change(const tare_selected_trend *trend);

#endif
