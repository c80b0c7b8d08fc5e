/* Chooses and orders the views of a report. */
#include <tare/check.h>

#include "analyze/history/history_selection.h"
#include "analyze/profile/attribution_view.h"
#include "analyze/rank/view.h"
#include "core/base/options.h"
#include "core/model/profile.h"
#include "measure/git/bisection.h"
#include "render/renderer.h"

/* In the order of their sections, and of their claim to the headline. X(a) is tare_a_view. */
#define VIEWS(X)        \
    X(environment)      \
    X(attribution)      \
    X(bisection)        \
    X(trends)           \
    X(gate)             \
    X(trace_comparison) \
    X(comparison)       \
    X(suite)            \
    X(suite_comparison) \
    X(diagnosis)        \
    X(profile)          \
    X(kept_profile)     \
    X(job)              \
    X(modules)          \
    X(machine)          \
    X(quantization)     \
    X(variants)         \
    X(generation)       \
    X(checkpoint)       \
    X(ranking)          \
    X(timeline)         \
    X(breakdown)        \
    X(results)          \
    X(point_list)       \
    X(processes)        \
    X(scaling)          \
    X(histogram)        \
    X(samples)          \
    X(conditions)
#define DECLARE(name) extern const tare_view tare_##name##_view;
#define POINT_TO(name) &tare_##name##_view,

VIEWS(DECLARE)
static const tare_view *const views[] = {VIEWS(POINT_TO) NULL};

enum {
    MOST_WARNINGS = 8 /* on a page */
};

static bool applies(const tare_view *view, const tare_content *content)
{
    return !view->kind || tare_run_is(content->run, view->kind);
}

static void write_headline(tare_doc *doc, const tare_content *content)
{
    const tare_view *const *view = views;

    while (*view && !((*view)->headline && applies(*view, content) &&
                      (doc->medium == TARE_PAGE || (*view)->has_text_headline) &&
                      (*view)->headline(doc, content)))
        view++;
    if (!*view || !(*view)->headline_explains)
        tare_write_explanations(doc, content->explained);
}

static void write_sections(tare_doc *doc, tare_content content)
{
    for (const tare_view *const *view = views; *view; view++) {
        if ((*view)->covers && applies(*view, &content))
            content.is_covered = (*view)->covers;
    }
    for (const tare_view *const *view = views; *view; view++) {
        tare_doc_section(doc, (*view)->title);
        if ((*view)->write && applies(*view, &content) &&
            (!(*view)->media || ((*view)->media & doc->medium)))
            (*view)->write(doc, &content);
    }
}

static void write_warning(tare_doc *doc, size_t *count, const tare_point *point, const char *text)
{
    if (doc->options.omit_warnings || (++*count > MOST_WARNINGS && doc->medium == TARE_PAGE))
        return;
    if (point)
        tare_buffer_printf(&doc->text, "%.200s: ", tare_point_get_info(point)->name);
    tare_doc_warning(doc, "%s", text);
}

/* A terminal has those of a Point beside it. */
static void write_warnings(tare_doc *doc, const tare_content *content)
{
    const tare_standings *given = content->standings_were_given ? content->standings : NULL;
    const tare_point *point;
    const char *text;
    size_t count = 0;

    for (size_t i = 0; (text = tare_run_warning_at(content->findings, i)); i++)
        write_warning(doc, &count, NULL, text);
    for (size_t i = 0; content->profile && !content->findings &&
                       (text = tare_list_at(&content->profile->warnings, i));
         i++)
        write_warning(doc, &count, NULL, text);
    for (size_t i = 0; (text = tare_standings_warning_at(given, i)); i++)
        write_warning(doc, &count, NULL, text);
    for (size_t i = 0; doc->medium == TARE_PAGE && (point = tare_run_point_at(content->run, i));
         i++) {
        for (size_t k = 0; (text = tare_point_warning_at(point, k)); k++)
            write_warning(doc, &count, point, text);
    }
    if (count > MOST_WARNINGS && doc->medium == TARE_PAGE)
        tare_doc_warning(doc, "And %zu more warnings, which the text output lists.",
                         count - MOST_WARNINGS);
}

/* The answer goes where the reader starts: at the bottom of a terminal, and otherwise on top. */
static void write_report(tare_doc *doc, const tare_content *content)
{
    if (doc->medium == TARE_TERMINAL)
        write_sections(doc, *content);
    write_headline(doc, content);
    if (doc->medium == TARE_PAGE && content->run) {
        tare_add_run_label(&doc->text, tare_run_get_info(content->run));
        tare_doc_line(doc, TARE_MUTED, "");
    }
    write_warnings(doc, content);
    if (doc->medium != TARE_TERMINAL)
        write_sections(doc, *content);
}

tare_status tare_report_text(char **out, const tare_run *run, const tare_report_options *options)
{
    tare_doc doc;
    TARE_TRY(tare_doc_open(&doc, out, options));
    TARE_REQUIRE(run);

    write_report(&doc, &(tare_content){.run = run, .findings = run, .explained = run});
    return tare_doc_finish(out, &doc);
}

tare_status tare_report_profile(char **out, const tare_profile *profile,
                                const tare_report_options *options)
{
    tare_doc doc;
    TARE_TRY(tare_doc_open(&doc, out, options));
    TARE_REQUIRE(profile);

    write_report(&doc, &(tare_content){.profile = profile});
    return tare_doc_finish(out, &doc);
}

tare_status tare_report_bisection(char **out, const tare_bisection *bisection,
                                  const tare_report_options *options)
{
    tare_doc doc;
    TARE_TRY(tare_doc_open(&doc, out, options));
    TARE_REQUIRE(bisection);

    /* Without a loss, what there is to show is the comparison of the ends. */
    const tare_run *ends = tare_bisection_ends(bisection);
    if (ends && !bisection->info.first_bad)
        write_report(&doc, &(tare_content){.run = ends, .findings = ends});
    write_headline(&doc,
                   &(tare_content){.bisection = bisection, .explained = bisection->explained});
    return tare_doc_finish(out, &doc);
}

static tare_status write_page(char **out, tare_content content, const tare_html_options *options)
{
    bool has_contenders = *tare_point_tag(tare_run_point_at(content.run, 0), "framework");
    tare_doc doc;

    tare_doc_open_page(&doc);
    tare_standings *own =
        has_contenders ? tare_rank_content(&doc, &content, (tare_rank_options){0}) : NULL;
    content.standings = own ? own : content.standings;
    tare_doc_line(&doc, TARE_MUTED, "%s", options->title ? options->title : "");
    write_report(&doc, &content);
    tare_standings_free(own);
    return tare_html_finish(out, &doc, options->title, options->fragment);
}

tare_status tare_report_html(char **out, const tare_run *run, const tare_html_options *options)
{
    tare_html_options chosen = TARE_HTML_OPTIONS_INIT;
    tare_history_selection history = {0};
    tare_run *checked = NULL;
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_TRY(tare_options_copy(&chosen, sizeof chosen, options));
    if (chosen.history)
        TARE_TRY(tare_select_history(&history, chosen.history, chosen.view));

    const tare_run *ends = chosen.bisection ? tare_bisection_ends(chosen.bisection) : NULL;
    run = run ? run : ends;
    tare_status status = run && chosen.baseline && !chosen.findings
                             ? tare_check(&checked, chosen.baseline, run, NULL)
                             : TARE_OK;
    const tare_run *findings = checked ? checked : chosen.findings ? chosen.findings : run;
    tare_content content = {run,
                            chosen.baseline,
                            findings,
                            findings == ends && ends ? "The two ends" : NULL,
                            chosen.standings,
                            chosen.standings != NULL,
                            chosen.history ? &history : NULL,
                            chosen.bisection,
                            .profile = chosen.profile,
                            .explained = chosen.bisection ? chosen.bisection->explained : findings};
    if (status == TARE_OK)
        status = write_page(out, content, &chosen);
    tare_run_free(checked);
    tare_selection_clear(&history);
    return status;
}
