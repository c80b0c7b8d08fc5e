/* The headline: what someone who reads one sentence should take away. */
#include <string.h>

#include "analyze/distributed/job_text.h"
#include "analyze/gate/check_text.h"
#include "core/base/unit.h"
#include "core/model/point.h"
#include "render/label.h"
#include "render/sentence.h"
#include "report/page.h"

enum {
    MOST_SENTENCES = 5,
    MOST_WARNINGS = 8
};
/* Beyond this, a scheme is seldom what someone is looking for. */
static const double usable_error = 0.02;

static bool answer_gate(const tare_page *page)
{
    static const char *const styles[] = {"inconclusive", "", "inconclusive", "worse"};
    tare_buffer text = {0};
    if (!page->findings || !tare_is_check(page->findings))
        return false;

    tare_add_check_outcome(&text, page->findings);
    if (text.text)
        *text.text = 'G';
    tare_html_take(page->out, "h1", styles[tare_run_gate(page->findings)], &text);
    tare_add_check_sides(&text, page->findings);
    tare_html_take(page->out, "p", "", &text);
    return true;
}

static bool answer_pairs(const tare_page *page)
{
    const tare_comparison *first = tare_run_comparison_at(page->findings, 0), *each;
    size_t said = 0;

    for (size_t i = 0; said < MOST_SENTENCES && (each = tare_run_comparison_at(page->findings, i));
         i++) {
        tare_buffer text = {0};
        if (strcmp(each->metric, first->metric) != 0)
            continue;
        tare_add_verdict(&text, each);
        for (char *rest = text.text, *line; (line = strsep(&rest, "\n"));) {
            bool leads = said == 0 && line == text.text;
            tare_html_sentence(
                page->out, leads ? "h1" : "p",
                leads && each->verdict != TARE_VERDICT_SAME ? tare_verdict_name(each->verdict) : "",
                line);
        }
        said++;
        page->out->failed |= text.failed;
        tare_buffer_clear(&text);
    }
    return first;
}

static bool answer_history(const tare_page *page)
{
    const tare_selected_trend *trend;
    size_t changed = 0, worse = 0, total = 0;
    if (!page->selection)
        return false;

    for (; (trend = tare_list_at(&page->selection->trends, total)); total++) {
        const tare_change *change = tare_latest_change(trend);
        const char *verdict = change ? tare_change_verdict(&trend->trend, change) : NULL;
        changed += change != NULL;
        worse += verdict && strcmp(verdict, "worse") == 0;
    }

    size_t runs = page->selection->run_count - page->selection->first_run;
    tare_buffer text = {0};
    if (changed == 0)
        tare_buffer_add(&text, "No change was found");
    else
        tare_buffer_printf(&text, total == 1 ? "The trend changed" : "%zu of %zu trends changed",
                           changed, total);
    tare_buffer_printf(&text, " in %zu run%s", runs, runs == 1 ? "" : "s");
    if (worse > 0 && total == 1)
        tare_buffer_add(&text, ", last for the worse");
    else if (worse > 0)
        tare_buffer_printf(&text, ", and %zu last changed for the worse", worse);
    tare_html_take(page->out, "h1", worse ? "worse" : "", &text);
    return true;
}

/* A missing rank comes first, and otherwise the largest job. */
static bool answer_job(const tare_page *page)
{
    const tare_point *point, *chosen = NULL;
    tare_buffer text = {0};

    for (size_t i = 0; tare_is_merged_job(page->run) && (point = tare_run_point_at(page->run, i));
         i++)
        chosen = chosen && tare_point_get_info(chosen)->reason ? chosen : point;
    if (chosen)
        tare_add_straggler(&text, chosen);
    if (!text.text)
        return false;
    tare_html_take(page->out, "h1", tare_point_get_info(chosen)->reason ? "failed" : "", &text);
    return true;
}

static bool answer_quantization(const tare_page *page)
{
    const tare_point *point, *best = NULL;

    for (size_t i = 0; (point = tare_run_point_at(page->run, i)); i++) {
        if (tare_is_whole_scheme(point) &&
            tare_point_value(point, "relative_error") <= usable_error &&
            tare_point_value(point, "on_pareto_front") == 1 &&
            tare_point_value(point, "speedup") > (best ? tare_point_value(best, "speedup") : 0))
            best = point;
    }
    if (best)
        tare_html_printf(
            page->out, "h1", "",
            "Within %g%% error, %s is the fastest: %.2f× the speed of fp32, with %.2f%% error",
            100 * usable_error, tare_map_get(tare_point_tags(best), "scheme"),
            tare_point_value(best, "speedup"), 100 * tare_point_value(best, "relative_error"));
    return best;
}

static bool answer_plan(const tare_page *page)
{
    const tare_point *point = tare_run_point_at(page->run, 0);
    double peak = tare_point_value(point, "peak_activation_bytes"),
           extra_s = tare_point_value(point, "recompute_time");
    if (isnan(peak + extra_s))
        return false;

    tare_html_printf(page->out, "h1", "",
                     "Activations fit in %s instead of %s, for %.0f%% more time", TARE_BYTES(peak),
                     TARE_BYTES(peak + tare_point_value(point, "memory_saved_bytes")),
                     100 * extra_s / (tare_point_value(point, "time") - extra_s));
    return true;
}

static bool answer_ranking(const tare_page *page)
{
    const tare_ranking *ranking = tare_standings_ranking_at(page->standings, 0);

    if (tare_standings_ranking_at(page->standings, 1))
        ranking = tare_standings_mean_at(page->standings, 1)
                      ? tare_standings_score(page->standings)
                      : tare_standings_mean_at(page->standings, 0);

    const tare_rank_entry *best = ranking ? tare_ranking_entry_at(ranking, 0) : NULL;
    if (best && best->rank > 0)
        tare_html_printf(page->out, "h1", "", "%s ranks first%s", best->label,
                         ranking->lead == TARE_GAP_CLEAR ? ", clear of the noise"
                         : ranking->lead == TARE_GAP_TIE ? ", but within the noise"
                                                         : "");
    return best && best->rank > 0;
}

static void add_value(tare_buffer *text, const tare_run *run, const tare_metric *metric,
                      const char *before, const char *after)
{
    tare_buffer_printf(text, "%s%s%s", before,
                       tare_format_in_base(metric->value, tare_unit_in(run, metric->name)).text,
                       after);
}

static void answer_point(const tare_page *page, const tare_point *point)
{
    const tare_metric *main = tare_main_metric(page->run, point),
                      *rate = tare_point_metric(point, "items_per_second");
    const tare_metric *peak = tare_point_metric(point, "peak_memory_bytes");
    const tare_point_info *info = tare_point_get_info(point);
    const tare_event *event;
    tare_buffer text = {0};
    size_t alerts = 0;

    peak = peak ? peak : tare_point_metric(point, "peak_rss_bytes");
    if (main && !info->reason) {
        tare_buffer_add(&text, strcmp(main->name, "time") == 0 ? "It takes" : main->name);
        add_value(&text, page->run, main, " ", "");
    } else {
        tare_buffer_printf(&text, "%s: %.200s",
                           info->status == TARE_OUTCOME_FAILED ? "Failed" : "No result",
                           info->reason ? info->reason : "nothing was measured");
    }
    if (rate && rate != main)
        add_value(&text, page->run, rate, ", at ", "");
    if (peak && peak != main)
        add_value(&text, page->run, peak, ", with ", " at its peak");
    for (size_t i = 0; (event = tare_point_event_at(point, i)); i++)
        alerts += event->kind == TARE_EVENT_ALERT;
    if (alerts > 0)
        tare_buffer_printf(&text, ", %zu alert%s", alerts, alerts == 1 ? "" : "s");
    tare_html_take(page->out, "h1", info->status == TARE_OUTCOME_FAILED ? "failed" : "", &text);
    tare_html_label(page->out, "p", point);
}

static void answer_points(const tare_page *page)
{
    tare_scale times = {0};
    const tare_point *point;
    tare_buffer text = {0};
    size_t failed = 0, count = 0;

    for (size_t i = 0; (point = tare_run_point_at(page->run, i)); i++) {
        count += !tare_is_of_scenario(point, "scaling");
        failed += tare_point_get_info(point)->status == TARE_OUTCOME_FAILED;
        tare_scale_include(&times, tare_point_value(point, "time") *
                                       tare_unit_ratio(tare_unit_in(page->run, "time"), "s"));
    }
    tare_buffer_printf(&text, "%zu results", count);
    if (failed > 0)
        tare_buffer_printf(&text, ", %zu of them failed", failed);
    if (times.low < times.high)
        tare_buffer_printf(&text, ", taking from %s to %s",
                           tare_format_quantity(times.low, "s").text,
                           tare_format_quantity(times.high, "s").text);
    tare_html_take(page->out, "h1", failed ? "failed" : "", &text);
}

static void write_warnings(const tare_page *page)
{
    const tare_run *source = page->findings ? page->findings : page->run;
    const tare_point *point;
    const char *warning;
    size_t count = 0;

    for (size_t i = 0; (warning = tare_run_warning_at(source, i)); i++) {
        if (count++ < MOST_WARNINGS)
            tare_html_element(page->out, "p", "warning", warning);
    }
    for (size_t i = 0;
         page->has_given_standings && (warning = tare_standings_warning_at(page->standings, i));
         i++) {
        if (count++ < MOST_WARNINGS)
            tare_html_element(page->out, "p", "warning", warning);
    }
    for (size_t i = 0; (point = tare_run_point_at(page->run, i)); i++) {
        for (size_t k = 0; (warning = tare_point_warning_at(point, k)); k++) {
            if (count++ < MOST_WARNINGS)
                tare_html_printf(page->out, "p", "warning", "%.200s: %s",
                                 tare_point_get_info(point)->name, warning);
        }
    }
    if (count > MOST_WARNINGS)
        tare_html_printf(page->out, "p", "warning",
                         "And %zu more warnings, which the text output lists.",
                         count - MOST_WARNINGS);
}

void tare_html_answer(tare_page *page)
{
    static bool (*const answers[])(const tare_page *page) = {
        tare_html_bisection_answer, answer_gate, answer_history, answer_pairs, answer_job,
        answer_quantization,        answer_plan, answer_ranking};
    tare_buffer label = {0};
    bool answered = false;

    for (size_t i = 0; !answered && i < TARE_COUNT_OF(answers); i++)
        answered = answers[i](page);
    if (!answered && tare_run_point_count(page->run) == 1)
        answer_point(page, tare_run_point_at(page->run, 0));
    else if (!answered)
        answer_points(page);
    if (page->run) {
        tare_add_run_label(&label, tare_run_get_info(page->run));
        tare_html_take(page->out, "p", "soft", &label);
    }
    write_warnings(page);
}
