/* A profile of a trace, and what holds its GPU back. */
#include "analyze/trace/trace.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/unit.h"
#include "render/text.h"

static const double notable_share = 0.15;

/* What the host did most while a GPU waited for it. An annotation may only be waiting for another
 * thread, as in the backward pass, so it counts half. */
static tare_hot_spot busiest_in_gaps(const tare_trace_analysis *self)
{
    tare_call_tree *tree = &self->profile->tree;
    tare_doubles by_frame = {0};
    tare_hot_spot most = {0};
    double best = 0;

    for (size_t call = 1; call < self->in_long_gaps_s.count; call++) {
        const tare_frame *frame = tree->calls[call].frame;
        tare_tree_weigh(tree, &by_frame, frame->index, self->in_long_gaps_s.values[call]);

        double share = tare_weight_at(&by_frame, frame->index) / self->host_wait_s,
               score = frame->kind == TARE_FRAME_OTHER ? share / 2 : share;
        if (score > best) {
            best = score;
            most = (tare_hot_spot){frame, frame->line, share};
        }
    }
    free(by_frame.values);
    return most;
}

static tare_status advise_on_host(tare_trace_analysis *self, double share)
{
    tare_buffer text = {0};
    TARE_TRY(tare_walk_host_in_gaps(self));

    tare_hot_spot spot = busiest_in_gaps(self);
    tare_buffer_printf(&text,
                       "The GPU waits for the host %.0f%% of the time, in %zu gap%s of over 1 ms.",
                       100 * share, self->long_gaps.count, tare_plural(self->long_gaps.count));
    if (!spot.frame || spot.share <= notable_share ||
        strcmp(spot.frame->name, TARE_STEP_FRAME) == 0) {
        spot = (tare_hot_spot){0};
        tare_buffer_add(&text, " A trace with with_stack=True may show what the host does then.");
    } else {
        tare_buffer_printf(&text, " For %.0f%% of that the host is in ", 100 * fmin(1, spot.share));
        tare_add_hot_spot(&text, spot, "`");
        tare_buffer_add(&text, " itself.");
    }
    tare_buffer_add(&text, " Do that work ahead of time, or while the GPU is busy.");
    return tare_add_advice(&self->profile->advice, "host_bound", spot, share, &text);
}

static tare_status advise_on_launches(tare_profile *profile, double share)
{
    const tare_frame *frame;
    tare_buffer text = {0};
    size_t kernels = 0;

    for (size_t i = 0; (frame = tare_table_at(&profile->tree.frames, i)); i++)
        kernels += frame->kind == TARE_FRAME_KERNEL ? frame->calls : 0;
    tare_buffer_printf(&text,
                       "It is bound by launches: %.0f%% of the time, the GPU waits under 1 ms for "
                       "the next. A kernel takes %s on average. Try torch.compile, CUDA graphs or "
                       "larger batches.",
                       100 * share,
                       tare_format_quantity(profile->gpu.busy_s / (double)kernels, "s").text);
    return tare_add_advice(&profile->advice, "launch_bound", (tare_hot_spot){0}, share, &text);
}

static tare_status advise_on_overlap(tare_profile *profile, const char *cause, double exposed_s,
                                     const char *work, const char *remedy)
{
    double share = exposed_s / profile->gpu.span_s;
    tare_buffer text = {0};
    if (!(share > notable_share))
        return TARE_OK;

    tare_buffer_printf(&text, "%.0f%% of the time goes to %s that no compute hides. %s",
                       100 * share, work, remedy);
    return tare_add_advice(&profile->advice, cause, (tare_hot_spot){0}, share, &text);
}

static tare_status advise(tare_trace_analysis *self)
{
    tare_profile *profile = self->profile;
    const tare_gpu_time *gpu = &profile->gpu;

    if (self->host_wait_s > notable_share * gpu->span_s)
        TARE_TRY(advise_on_host(self, self->host_wait_s / gpu->span_s));
    if (self->launch_wait_s > notable_share * gpu->span_s && gpu->busy_s > 0)
        TARE_TRY(advise_on_launches(profile, self->launch_wait_s / gpu->span_s));
    TARE_TRY(advise_on_overlap(
        profile, "exposed_communication", gpu->exposed_communication_s, "communication",
        "That includes waiting for slower ranks. Overlap it with compute, or send less."));
    TARE_TRY(
        advise_on_overlap(profile, "exposed_copies", gpu->exposed_copy_s, "copies",
                          "Copy from pinned memory on another stream, or keep the data there."));
    tare_sort_advice(&profile->advice);
    return TARE_OK;
}

static void describe(tare_profile *profile, const tare_trace_file *file)
{
    int64_t first_ns = INT64_MAX, last_ns = INT64_MIN;
    const tare_track *track;

    for (size_t i = 0; (track = tare_table_at(&file->tracks, i)); i++) {
        profile->gpu.devices += track->is_gpu;
        for (const tare_traced_events *of = track->of; of < track->of + TARE_TRACED_CATEGORIES;
             of++) {
            for (size_t k = 0; k < of->count; k++) {
                first_ns = of->items[k].start_ns < first_ns ? of->items[k].start_ns : first_ns;
                last_ns = of->items[k].end_ns > last_ns ? of->items[k].end_ns : last_ns;
            }
            profile->events += of->count;
        }
    }
    profile->source = "a trace";
    profile->wall_s = 1e-9 * ((double)last_ns - (double)first_ns);
    profile->cpu_s = NAN;
}

static tare_status analyze(tare_trace_analysis *self, const char *path)
{
    TARE_TRY(tare_trace_file_read(&self->file, &self->profile->tree, path));
    describe(self->profile, &self->file);
    TARE_TRY(tare_walk_host(self));
    TARE_TRY(tare_walk_gpus(self));
    TARE_TRY(tare_find_traced_loop(self));
    TARE_TRY(advise(self));
    if (self->profile->gpu.devices == 0 && self->launch_count > 0)
        TARE_TRY(
            tare_list_printf(&self->profile->warnings,
                             "It calls a GPU's runtime but has no kernels, so the times are the "
                             "host's. Record it with ProfilerActivity.CUDA."));
    return tare_profile_sum_up(self->profile);
}

tare_status tare_profile_read_trace(tare_profile **out, const char *path, const char *name)
{
    tare_trace_analysis self = {0};
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(path);
    TARE_TRY(tare_profile_new(&self.profile, name ? name : path));

    tare_status status = analyze(&self, path);
    tare_trace_file_clear(&self.file);
    free(self.launches);
    free(self.stretches.items);
    free(self.long_gaps.items);
    free(self.in_long_gaps_s.values);
    if (status == TARE_OK) {
        *out = self.profile;
        return TARE_OK;
    }
    tare_profile_free(self.profile);
    return tare_fail(status, "%s: %s", path, tare_last_error());
}
