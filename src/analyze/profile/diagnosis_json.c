#include "analyze/profile/diagnosis_json.h"

static void write_advice(tare_json_writer *json, const tare_profile_advice *advice)
{
    const tare_frame *frame = advice->spot.frame;

    tare_json_open_one_line(json, '{');
    tare_json_put_text(json, "cause", advice->cause);
    tare_json_put_text(json, "text", advice->text);
    tare_json_put_number(json, "most_gain", advice->most_gain);
    if (frame)
        tare_json_put_text(json, "function", frame->name);
    if (frame && frame->file) {
        tare_json_put_text(json, "file", frame->file);
        tare_json_put_count(json, "line", advice->spot.line);
    }
    tare_json_close(json, '}');
}

static void write_loop(tare_json_writer *json, const tare_loop *loop)
{
    if (loop->steps > 0)
        tare_json_put_count(json, "steps", loop->steps);
    if (loop->steps > 0 && loop->step_s.estimate > 0)
        tare_json_put_number(json, "steps_per_second", 1 / loop->step_s.estimate);
    if (loop->wall_s == 0)
        return;
    if (!isnan(loop->startup_s))
        tare_json_put_number(json, "startup_seconds", loop->startup_s);
    tare_json_open_member(json, "phases", '{');
    for (tare_phase phase = 0; phase < TARE_PHASES; phase++)
        tare_json_put_number(json, tare_phase_name(phase), loop->phases_s[phase]);
    tare_json_close(json, '}');
}

static void write_gpu(tare_json_writer *json, const tare_gpu_time *gpu)
{
    tare_json_put_number(json, "gpu_span_seconds", gpu->span_s);
    tare_json_put_number(json, "gpu_busy_seconds", gpu->busy_s);
    tare_json_put_number(json, "gpu_idle_seconds", gpu->idle_s);
    tare_json_put_number(json, "copy_seconds", gpu->copy_s);
    tare_json_put_number(json, "exposed_copy_seconds", gpu->exposed_copy_s);
    tare_json_put_number(json, "communication_seconds", gpu->communication_s);
    tare_json_put_number(json, "exposed_communication_seconds", gpu->exposed_communication_s);
}

static void write_kernels(tare_json_writer *json, const tare_profile *profile)
{
    tare_json_open_member(json, "kernels", '[');
    /* Past `row_count` too, since old traces round a short kernel's time to 0. */
    for (size_t i = 0; i < profile->tree.frames.count; i++) {
        const tare_function_row *row = &profile->rows[i];
        if (row->frame->kind != TARE_FRAME_KERNEL)
            continue;
        tare_json_open_one_line(json, '{');
        tare_json_put_text(json, "name", row->frame->name);
        tare_json_put_count(json, "calls", row->frame->calls);
        tare_json_put_number(json, "seconds", row->function.self_s);
        tare_json_close(json, '}');
    }
    tare_json_close(json, ']');
}

void tare_write_diagnosis_json(tare_json_writer *json, const tare_profile *profile)
{
    if (tare_has_diagnosis(profile)) {
        tare_json_open_member(json, "advice", '[');
        for (size_t i = 0; i < profile->advice.count; i++)
            write_advice(json, profile->advice.items[i]);
        tare_json_close(json, ']');
    }
    write_loop(json, &profile->loop);
    if (profile->gpu.devices > 0)
        write_gpu(json, &profile->gpu);
    if (profile->events > 0)
        write_kernels(json, profile);
}
