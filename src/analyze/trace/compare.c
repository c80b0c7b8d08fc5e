/* Two traces, kernel by kernel. Their steps are the samples, and they are not paired. */
#include <stdlib.h>
#include <string.h>
#include <tare/significance.h>

#include "core/model/builtins.h"
#include "core/model/kind.h"
#include "core/model/map.h"
#include "core/model/profile.h"
#include "core/stats/distribution.h"
#include "core/stats/sample.h"

enum {
    MOST_COMPARED = 100 /* of each side */
};

/* Separate runs differ by some percent for no reason that their steps can show. */
static const double margin = 0.05, confidence = 0.95;
static const double least_share = 0.001;

typedef struct trace_pair {
    tare_run *run;
    const tare_profile *sides[2];
    size_t steps[2];
    tare_table compared; /* frames, by their keys in a tree */
} trace_pair;

static double time_in(const tare_frame *frame)
{
    return tare_weights_sum(&frame->by_step_s);
}

static tare_status choose_frames(trace_pair *self, const tare_profile *side)
{
    double least_s = least_share * tare_weights_sum(&side->self_s);

    for (size_t i = 0; i < side->row_count && i < MOST_COMPARED; i++) {
        const tare_frame *frame = side->rows[i].frame;
        if (time_in(frame) > least_s && frame->kind != TARE_FRAME_PYTHON)
            TARE_TRY(tare_table_put(&self->compared, side->tree.frames.entries[frame->index].key,
                                    (void *)frame, tare_keep));
    }
    return TARE_OK;
}

/* Welch's interval of the difference, as a part of the baseline's mean. The confidence is divided
 * among the comparisons. */
static tare_status judge(tare_comparison *out, const trace_pair *self, const double *before,
                         const double *after)
{
    tare_test_result test;
    TARE_TRY(tare_welch_test(&test, after, self->steps[1], before, self->steps[0]));

    double error = sqrt(tare_variance(before, self->steps[0]) / (double)self->steps[0] +
                        tare_variance(after, self->steps[1]) / (double)self->steps[1]);
    double tail = (1 - confidence) / 2 / (double)(self->compared.count + 1);
    double reach = error > 0 ? error * tare_student_critical(tail, test.degrees_of_freedom) : error;

    out->baseline_value = tare_mean(before, self->steps[0]);
    out->value = tare_mean(after, self->steps[1]);
    if (out->baseline_value == 0 || out->value == 0) {
        out->verdict = out->value > 0 ? TARE_VERDICT_NEW : TARE_VERDICT_MISSING;
        return TARE_OK;
    }
    out->ratio = out->value / out->baseline_value;
    out->lower = out->ratio - reach / out->baseline_value;
    out->upper = out->ratio + reach / out->baseline_value;
    out->lower = out->lower < 0 ? 0 : out->lower;
    out->p_value = test.p_value;
    out->confidence = confidence;
    out->margin = margin;
    if (out->lower > 1 && out->ratio > 1 + margin)
        out->verdict = TARE_VERDICT_WORSE;
    else if (out->upper < 1 && out->ratio < 1 - margin)
        out->verdict = TARE_VERDICT_BETTER;
    else if (out->lower > 1 - 2 * margin && out->upper < 1 + 2 * margin)
        out->verdict = TARE_VERDICT_SAME;
    return TARE_OK;
}

/* NULL is the whole step. */
static tare_status compare(const trace_pair *self, const tare_table_entry *entry)
{
    const char *name = entry ? ((const tare_frame *)entry->item)->name : NULL;
    double times_s[2][TARE_MOST_TRACED_STEPS];
    tare_comparison found = TARE_COMPARISON_INIT;
    tare_point *point;

    for (size_t side = 0; side < 2; side++) {
        const tare_frame *frame =
            entry ? tare_table_get(&self->sides[side]->tree.frames, entry->key) : NULL;
        for (size_t i = 0; i < self->steps[side]; i++)
            times_s[side][i] = !entry  ? self->sides[side]->steps_s.values[i]
                               : frame ? tare_weight_at(&frame->by_step_s, i)
                                       : 0;
    }
    found.name = name ? name : "step";
    found.scenario = name ? "traced function" : "traced step";
    found.metric = "time";
    found.baseline = name ? NULL : self->sides[0]->name;
    TARE_TRY(judge(&found, self, times_s[0], times_s[1]));
    TARE_TRY(tare_run_add_point(&point, self->run, found.name, found.scenario));
    TARE_TRY(tare_point_set_samples(point, "time", times_s[1], self->steps[1]));
    return tare_run_add_comparison(self->run, &found);
}

static tare_status fill(trace_pair *self)
{
    TARE_TRY(tare_run_set_kind(self->run, "trace_comparison"));
    TARE_TRY(tare_define_builtin_metric(self->run, "time"));
    TARE_TRY(tare_map_set(tare_run_metadata(self->run), "trace", self->sides[1]->name));
    for (size_t side = 0; side < 2; side++)
        TARE_TRY(choose_frames(self, self->sides[side]));
    TARE_TRY(compare(self, NULL));
    for (size_t i = 0; i < self->compared.count; i++)
        TARE_TRY(compare(self, &self->compared.entries[i]));
    return TARE_OK;
}

tare_status tare_compare_traces(tare_run **out, const tare_profile *baseline,
                                const tare_profile *candidate)
{
    trace_pair self = {.sides = {baseline, candidate}};
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(baseline);
    TARE_REQUIRE(candidate);
    for (size_t side = 0; side < 2; side++) {
        self.steps[side] =
            (size_t)fmin((double)self.sides[side]->steps_s.count, TARE_MOST_TRACED_STEPS);
        if (self.steps[side] == 0)
            return tare_fail(
                TARE_ERR_ARGUMENT,
                "%s: has no steps to compare. Give torch.profiler a schedule, and call "
                "its step()",
                self.sides[side]->name);
    }
    if (!baseline->gpu.devices != !candidate->gpu.devices)
        return tare_fail(TARE_ERR_ARGUMENT,
                         "only %s has a GPU's kernels, so the two cannot be compared",
                         self.sides[!baseline->gpu.devices]->name);
    TARE_TRY(tare_run_new(&self.run));

    tare_status status = fill(&self);
    tare_table_clear(&self.compared, tare_keep);
    if (status == TARE_OK)
        *out = self.run;
    else
        tare_run_free(self.run);
    return status;
}
