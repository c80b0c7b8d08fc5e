/* The schedules that a plan added to a Run. */
#include <string.h>

#include "core/base/unit.h"
#include "render/view.h"

enum {
    MOST_DOTS = 64
};

typedef struct schedule_dots {
    const char *policies[MOST_DOTS];
    double peaks[MOST_DOTS], times[MOST_DOTS];
    size_t count;
} schedule_dots;

static void draw_schedules(tare_doc *doc, const tare_content *content)
{
    schedule_dots optimal = {0}, usual = {0};
    const tare_point *point;

    for (size_t i = 0; (point = tare_run_point_at(content->run, i)); i++) {
        const char *policy = tare_point_tag(point, "policy");
        bool is_ours = strcmp(policy, "optimal") == 0 || strcmp(policy, "planned") == 0;
        schedule_dots *dots = is_ours ? &optimal : &usual;
        if (!*policy || !tare_point_is_in(point, "checkpoint") || dots->count == MOST_DOTS)
            continue;
        /* By rising peak, for the line through them. */
        double peak = tare_point_value(point, "peak_activation_bytes");
        size_t at = dots->count++;
        for (; is_ours && at > 0 && dots->peaks[at - 1] > peak; at--) {
            dots->policies[at] = dots->policies[at - 1];
            dots->peaks[at] = dots->peaks[at - 1];
            dots->times[at] = dots->times[at - 1];
        }
        dots->policies[at] = policy;
        dots->peaks[at] = peak;
        dots->times[at] = tare_point_value(point, "time");
    }
    if (optimal.count == 0 ||
        !tare_doc_chart(doc, (tare_scale){"Peak memory of activations", "B"},
                        (tare_scale){"Time of a step", "s"}, "Schedules, as predicted"))
        return;

    tare_line line = {optimal.peaks, optimal.times, optimal.count};
    doc->chart.is_tall = true;
    tare_doc_mark(doc, (tare_mark){TARE_LINE, TARE_ACCENT, .line = line}, "");
    for (size_t i = 0; i < usual.count; i++)
        tare_doc_pareto_dot(doc, usual.peaks[i], usual.times[i], false, usual.policies[i],
                            i == 0 || strcmp(usual.policies[i], usual.policies[i - 1]) != 0);
    for (size_t i = 0; i < optimal.count; i++)
        tare_doc_pareto_dot(doc, optimal.peaks[i], optimal.times[i], true, optimal.policies[i],
                            false);
    tare_doc_mark(doc, (tare_mark){TARE_DOT, TARE_ACCENT, .in_legend = true}, "%s",
                  optimal.policies[0]);
    if (usual.count)
        tare_doc_mark(doc, (tare_mark){TARE_RING, TARE_BACKGROUND, .in_legend = true},
                      "the usual policy");
    tare_doc_end_chart(doc);
}

static bool write_headline(tare_doc *doc, const tare_content *content)
{
    const tare_point *point = tare_run_point_at(content->run, 0);
    double peak = tare_point_value(point, "peak_activation_bytes"),
           extra_s = tare_point_value(point, "recompute_time");
    if (isnan(peak + extra_s))
        return false;

    tare_doc_headline(doc, TARE_PLAIN, "Activations fit in %s instead of %s, for %.0f%% more time",
                      TARE_BYTES(peak),
                      TARE_BYTES(peak + tare_point_value(point, "memory_saved_bytes")),
                      100 * extra_s / (tare_point_value(point, "time") - extra_s));
    return true;
}

const tare_view tare_checkpoint_view = {.title = "Memory against time",
                                        .media = TARE_PAGE,
                                        .write = draw_schedules,
                                        .headline = write_headline};
