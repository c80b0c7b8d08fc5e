/* What quantization and checkpointing give, and what they take. */
#include <string.h>

#include "core/model/point.h"
#include "report/page.h"

enum {
    MOST_DOTS = 64
};
/* So that fp32 has a place on a logarithmic axis, in percent. */
static const double least_error = 0.01;

bool tare_is_whole_scheme(const tare_point *point)
{
    const tare_map *tags = tare_point_tags(point);

    return tare_map_get(tags, "scheme") && !tare_map_get(tags, "layer") &&
           tare_point_value(point, "speedup") > 0 && tare_point_value(point, "relative_error") >= 0;
}

static double error_of(const tare_point *point)
{
    return fmax(least_error, 100 * tare_point_value(point, "relative_error"));
}

void tare_html_quantization(tare_page *page)
{
    tare_plot plot = {page->out,
                      {"error, at least 0.01%", "%", TARE_SCALE_LOG},
                      {"speed over fp32", "×", TARE_SCALE_LOG},
                      true};
    const tare_point *point, *shown[MOST_DOTS];
    tare_buffer caption = {0};
    size_t count = 0;

    for (size_t i = 0; count < MOST_DOTS && (point = tare_run_point_at(page->run, i)); i++) {
        if (!tare_is_whole_scheme(point))
            continue;
        shown[count++] = point;
        tare_scale_include(&plot.x, error_of(point));
        tare_scale_include(&plot.y, tare_point_value(point, "speedup"));
    }
    if (count == 0)
        return;

    tare_page_begin(page);
    tare_buffer_add(&caption, tare_point_get_info(shown[0])->name);
    tare_plot_open(&plot, &caption);
    for (size_t i = 0; i < count; i++) {
        const char *scheme = tare_map_get(tare_point_tags(shown[i]), "scheme");
        double speedup = tare_point_value(shown[i], "speedup");
        tare_plot_dot(&plot, error_of(shown[i]), speedup,
                      tare_point_value(shown[i], "on_pareto_front") == 1 ? "s0" : "hollow s5",
                      scheme);
    }
    for (size_t i = 0; i < count; i++)
        tare_plot_label(&plot, error_of(shown[i]), tare_point_value(shown[i], "speedup"),
                        tare_map_get(tare_point_tags(shown[i]), "scheme"));
    tare_plot_legend(&plot, "s0", true, "on the Pareto front");
    tare_plot_legend(&plot, "hollow s5", true, "another is as fast and more accurate");
    tare_plot_close(&plot);
}

typedef struct schedules {
    const char *policies[MOST_DOTS];
    double peaks[MOST_DOTS], times[MOST_DOTS];
    size_t count;
} schedules;

void tare_html_checkpointing(tare_page *page)
{
    tare_plot plot = {
        page->out, {"peak memory of activations", "B"}, {"time of a step", "s"}, true};
    schedules kinds[2] = {{{0}}}; /* the optimal, and the usual */
    const tare_point *point;
    tare_buffer caption = {0};

    for (size_t i = 0; (point = tare_run_point_at(page->run, i)); i++) {
        const char *policy = tare_map_get(tare_point_tags(point), "policy");
        schedules *kind = &kinds[policy && strcmp(policy, "optimal") != 0];
        if (!policy || !tare_is_of_scenario(point, "checkpoint") || kind->count == MOST_DOTS)
            continue;
        kind->policies[kind->count] = policy;
        kind->peaks[kind->count] = tare_point_value(point, "peak_activation_bytes");
        kind->times[kind->count++] = tare_point_value(point, "time");
    }
    if (kinds[0].count == 0)
        return;

    for (size_t k = 0; k < 2; k++)
        tare_plot_include(&plot, (tare_line){kinds[k].peaks, kinds[k].times, kinds[k].count});
    tare_page_begin(page);
    tare_buffer_add(&caption, "Schedules, as predicted from the chain");
    tare_plot_open(&plot, &caption);
    tare_plot_line(&plot, (tare_line){kinds[0].peaks, kinds[0].times, kinds[0].count}, "s0");
    for (size_t k = 2; k-- > 0;) {
        for (size_t i = 0; i < kinds[k].count; i++) {
            tare_plot_dot(&plot, kinds[k].peaks[i], kinds[k].times[i], k ? "hollow s1" : "s0",
                          kinds[k].policies[i]);
            if (k && (i == 0 || strcmp(kinds[k].policies[i], kinds[k].policies[i - 1]) != 0))
                tare_plot_label(&plot, kinds[k].peaks[i], kinds[k].times[i], kinds[k].policies[i]);
        }
    }
    tare_plot_legend(&plot, "s0", true, "optimal");
    tare_plot_legend(&plot, "hollow s1", true, "the usual policy");
    tare_plot_close(&plot);
}
