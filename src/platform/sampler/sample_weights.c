#include "platform/sampler/sample_weights.h"

static const double longest_tick_s = 0.01, usual_gap = 0.03;

static bool is_within(const tare_stack_sample *sample, double from_s, double to_s)
{
    return sample->time_s >= from_s && sample->time_s <= to_s;
}

/* Ticks also count what a short thread uses after its last sample, and the threads that had none.
 */
static double seconds_in(const tare_sampled_thread *thread, bool kernel)
{
    double ticks_ns = (double)(thread->used.user_ns + thread->used.system_ns);
    double all_ns = thread->has_perf ? (double)thread->used.cpu_ns
                                     : fmax((double)thread->used.cpu_ns, ticks_ns);
    double kernel_share = ticks_ns > 0 ? fmax(0, (double)thread->used.system_ns / ticks_ns) : 0;

    if (thread->counts[!kernel] == 0 || thread->counts[kernel] == 0)
        return thread->counts[kernel] ? 1e-9 * all_ns : 0;
    return 1e-9 * all_ns * (kernel ? kernel_share : 1 - kernel_share);
}

void tare_weigh_samples(tare_sampled_time *out, tare_sample_reader *reader, double from_s,
                        double to_s)
{
    const tare_stack_sample *end = reader->samples ? reader->samples + reader->count : NULL;

    for (const tare_stack_sample *each = reader->samples; each != end; each++) {
        tare_sampled_thread *thread = each->thread;
        if (!is_within(each, from_s, to_s))
            continue;
        thread->used.cpu_ns += each->used.cpu_ns;
        thread->used.user_ns += each->used.user_ns;
        thread->used.system_ns += each->used.system_ns;
        thread->counts[each->is_in_kernel] += each->call != TARE_ROOT_CALL;
    }
    for (const tare_stack_sample *each = reader->samples; each != end; each++) {
        if (!is_within(each, from_s, to_s) || each->call == TARE_ROOT_CALL)
            continue;
        double seconds = seconds_in(each->thread, each->is_in_kernel) /
                         (double)each->thread->counts[each->is_in_kernel];
        tare_tree_weigh(reader->tree, &out->self_s, each->call, seconds);
        if (each->line)
            tare_frame_add_line(reader->tree, each->python, each->line, seconds);
        out->samples++;
        out->complete_stacks += each->is_complete;
        out->perf_samples += each->is_from_perf;
    }
    for (const tare_stack_sample *each = reader->samples; each != end; each++) {
        out->stretches += each->thread->counts[0] + each->thread->counts[1] > 0;
        each->thread->used = (tare_thread_clocks){0};
        each->thread->counts[0] = each->thread->counts[1] = 0;
    }
    reader->count = 0;
    tare_sample_reader_sweep(reader);
}

static void add_row(tare_sampled_time *time, tare_call_tree *tree, const char *name, double seconds)
{
    if (seconds > 0)
        tare_tree_weigh(tree, &time->self_s,
                        tare_tree_call(tree, TARE_ROOT_CALL, tare_tree_other_frame(tree, name)),
                        seconds);
}

double tare_settle_weights(tare_sampled_time *time, tare_call_tree *tree, double cpu_s,
                           double wall_s)
{
    double sampled_s = tare_weights_sum(&time->self_s), measured_s = isnan(cpu_s) ? wall_s : cpu_s;
    double leeway_s = usual_gap * measured_s + longest_tick_s * sqrt(2 * (double)time->stretches);

    if (sampled_s > 0 && fabs(measured_s - sampled_s) < leeway_s) {
        for (size_t i = 0; i < time->self_s.count; i++)
            time->self_s.values[i] *= measured_s / sampled_s;
        sampled_s = measured_s;
    }

    double missed_s = fmax(0, cpu_s - sampled_s);
    add_row(time, tree, TARE_UNSAMPLED_FRAME, missed_s);
    add_row(time, tree, TARE_WAITING_FRAME, wall_s - sampled_s - missed_s);
    return missed_s;
}
