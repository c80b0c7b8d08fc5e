/* A whole Run for the terminal. */
#include <string.h>
#include <tare/export.h>
#include <tare/report.h>

#include "analyze/distributed/job_text.h"
#include "analyze/gate/check_text.h"
#include "core/base/options.h"
#include "core/model/map.h"
#include "measure/suite/suite_text.h"
#include "ml/quant/quant_text.h"
#include "observe/machine/machine_text.h"
#include "render/histogram.h"
#include "render/label.h"
#include "render/point_text.h"
#include "render/sentence.h"

static void write_map(tare_screen *screen, const tare_map *map)
{
    tare_buffer line = {0};
    const char *key;

    for (size_t i = 0; (key = tare_map_key_at(map, i)); i++) {
        tare_buffer_printf(&line, "  %-21s %s", key, tare_map_get(map, key));
        tare_screen_take_line(screen, TARE_DIM, &line);
    }
}

static void write_environment(tare_screen *screen, const tare_run *run)
{
    const tare_run_info *info = tare_run_get_info(run);
    const tare_job *job = tare_run_job(run);
    tare_buffer line = {0};

    tare_add_run_label(&line, info);
    if (job)
        tare_buffer_printf(&line, ", rank %zu of %zu in job %s", job->rank, job->rank_count,
                           job->id);
    tare_screen_take_line(screen, TARE_BOLD, &line);
    write_map(screen, tare_run_environment(run));
    write_map(screen, tare_run_metadata(run));
    tare_buffer_add(&screen->out, "\n");
}

static void write_warnings(tare_screen *screen, const tare_point *point)
{
    const char *warning;

    for (size_t i = 0; (warning = tare_point_warning_at(point, i)); i++) {
        tare_screen_add(screen, TARE_YELLOW, "  warning: ");
        tare_screen_add_lines(screen, warning, 4);
    }
}

static void write_gate(tare_screen *screen, const tare_comparison *comparison)
{
    static const struct {
        const char *style, *heading, *meaning;
    } gates[] = {
        [TARE_GATE_PASSED] = {TARE_GREEN, "gate passed", "any slowdown is within"},
        [TARE_GATE_UNDECIDED] = {TARE_YELLOW, "gate undecided",
                                 "this does not settle whether a slowdown is above"},
        [TARE_GATE_FAILED] = {TARE_RED, "gate failed", "the slowdown is above"},
    };
    if (comparison->gate == TARE_GATE_NONE)
        return;

    tare_screen_add(screen, gates[comparison->gate].style, gates[comparison->gate].heading);
    if (!isnan(comparison->threshold))
        tare_buffer_printf(&screen->out, ": %s %g%%.", gates[comparison->gate].meaning,
                           100 * comparison->threshold);
    tare_buffer_add(&screen->out, "\n");
}

static bool is_side_note(const tare_comparison *headline, const tare_comparison *next)
{
    return next && strcmp(next->metric, "cpu_time") == 0 && strcmp(headline->metric, "time") == 0 &&
           strcmp(next->name, headline->name) == 0 && tare_map_equal(next->tags, headline->tags);
}

static void write_comparisons(tare_screen *screen, const tare_run *run)
{
    const tare_comparison *comparison;

    for (size_t i = 0; (comparison = tare_run_comparison_at(run, i)); i++) {
        tare_verdict verdict = comparison->verdict;
        tare_buffer text = {0};

        tare_add_verdict(&text, comparison);
        if (is_side_note(comparison, tare_run_comparison_at(run, i + 1))) {
            i++;
            if (comparison->basis != TARE_BASIS_CPU_TIME)
                tare_add_side_note(&text, tare_run_comparison_at(run, i));
        }
        tare_buffer_add(&screen->out, "\n");
        tare_screen_add(screen,
                        verdict == TARE_VERDICT_WORSE    ? TARE_RED
                        : verdict == TARE_VERDICT_BETTER ? TARE_GREEN
                        : verdict == TARE_VERDICT_SAME   ? TARE_BOLD
                                                         : TARE_YELLOW,
                        tare_verdict_name(verdict));
        tare_buffer_add(&screen->out, ": ");
        screen->out.failed |= text.failed;
        tare_screen_add_lines(screen, text.text ? text.text : "", 2);
        tare_buffer_clear(&text);
        write_gate(screen, comparison);
    }
}

tare_status tare_report_text(char **out, const tare_run *run, const tare_report_options *options)
{
    tare_report_options chosen = TARE_REPORT_OPTIONS_INIT;
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(run);
    TARE_TRY(tare_options_copy(&chosen, sizeof chosen, options));

    tare_screen screen = {.color = chosen.color};
    if (tare_is_check(run)) {
        screen.markdown = chosen.markdown;
        tare_write_check(&screen, run, &chosen);
        return tare_buffer_finish(out, &screen.out);
    }
    if (chosen.markdown)
        return tare_run_to_markdown(out, run);
    if (chosen.environment)
        write_environment(&screen, run);
    if (tare_run_point_count(run) == 0 && !tare_run_comparison_at(run, 0))
        tare_buffer_add(&screen.out, "This run has no results.\n");
    bool is_list = tare_write_suite(&screen, run) || tare_write_job(&screen, run);
    bool tabled = is_list || tare_write_quant(&screen, run);
    for (size_t i = 0; i < tare_run_point_count(run); i++) {
        const tare_point *point = tare_run_point_at(run, i);
        if (!tabled && !tare_write_machine_point(&screen, run, point))
            tare_write_point(&screen, run, point);
        if (!tabled && chosen.environment && tare_map_key_at(tare_point_conditions(point), 0)) {
            tare_buffer conditions = {0};
            tare_buffer_add(&conditions, "  ");
            tare_add_pairs(&conditions, tare_point_conditions(point));
            tare_screen_take_line(&screen, TARE_DIM, &conditions);
        }
        if (!chosen.omit_warnings)
            write_warnings(&screen, point);
    }
    if (!is_list)
        tare_draw_distributions(&screen, run);
    write_comparisons(&screen, run);
    for (size_t i = 0; !chosen.omit_warnings && tare_run_warning_at(run, i); i++) {
        tare_screen_add(&screen, TARE_YELLOW, "warning: ");
        tare_screen_add_lines(&screen, tare_run_warning_at(run, i), 2);
    }
    return tare_buffer_finish(out, &screen.out);
}
