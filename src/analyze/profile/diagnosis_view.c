/* What a profile leads with: a training loop's phases, a GPU's time, and the advice on them. */
#include "analyze/profile/view.h"
#include "core/model/profile.h"

enum {
    LINE_WIDTH = 100
};

static const double least_spot_share = 0.2;

/* Advice is a few sentences long. */
static void write_wrapped(tare_doc *doc, const char *text, size_t used)
{
    for (size_t length; *text; text += length + (text[length] == ' ')) {
        length = strcspn(text, " ");
        if (doc->medium == TARE_TERMINAL && used + 1 + length > LINE_WIDTH) {
            tare_doc_line(doc, TARE_PROSE, "");
            tare_buffer_add(&doc->text, " ");
            used = 1;
        }
        tare_buffer_printf(&doc->text, " %.*s", (int)length, text);
        used += 1 + length;
    }
    tare_doc_line(doc, TARE_PROSE, "");
}

static void write_pace(tare_doc *doc, const tare_profile *profile)
{
    const tare_loop *loop = &profile->loop;
    tare_interval step = loop->step_s;

    if (loop->steps == 0 || isnan(step.estimate)) {
        tare_doc_headline(
            doc, TARE_STRONG,
            "It trained for %s, in too few steps of a torch.optim optimizer to time one.",
            tare_format_quantity(loop->wall_s, "s").text);
        return;
    }
    tare_buffer_printf(&doc->text, step.estimate < 0.01 ? "%.0f" : "%.3g", 1 / step.estimate);
    tare_buffer_printf(&doc->text, " steps a second%s: %s", profile->events ? "" : " once settled",
                       tare_format_quantity(step.estimate, "s").text);
    if (step.upper > step.estimate)
        tare_buffer_printf(&doc->text, " ± %.1f%%", 100 * (step.upper / step.estimate - 1));
    tare_doc_headline(doc, TARE_STRONG, " a step, over %zu step%s.", loop->steps,
                      tare_plural(loop->steps));
}

static void begin_row(tare_doc *doc, const char *name, double seconds, double whole_s)
{
    tare_doc_cell(doc, TARE_PLAIN, "%s", name);
    tare_doc_time_and_share(doc, TARE_STRONG, seconds, whole_s);
    tare_doc_range(doc, TARE_ACCENT, seconds, NAN, NAN);
}

static void write_phases(tare_doc *doc, const tare_loop *loop)
{
    tare_doc_gap(doc);
    TARE_COLUMNS(doc, {loop->is_on_gpu ? "Host's phase" : "Phase"}, {"Wall time", TARE_NUMBERS},
                 {"", TARE_NUMBERS}, {"", TARE_BARS, .unit = "s", .is_linear = true},
                 {"Most of it"});
    for (tare_phase phase = 0; phase < TARE_PHASES; phase++) {
        tare_hot_spot spot = loop->spots[phase];
        begin_row(doc, tare_phase_name(phase), loop->phases_s[phase], loop->wall_s);
        if (spot.share >= least_spot_share && loop->phases_s[phase] > 0.02 * loop->wall_s) {
            tare_buffer_printf(&doc->text, "%.0f%% in ", 100 * spot.share);
            tare_add_hot_spot(&doc->text, spot, "");
        }
        tare_doc_cell(doc, TARE_PLAIN, "");
    }
    tare_doc_end_table(doc);
    if (!isnan(loop->startup_s))
        tare_doc_line(doc, TARE_MUTED, "Start-up took another %s.",
                      tare_format_quantity(loop->startup_s, "s").text);
    if (loop->is_on_gpu)
        tare_doc_line(doc, TARE_MUTED,
                      "These are the host's phases. The GPU's work shows only where the host waits "
                      "for it.");
}

/* Under a nanosecond is rounding. */
static void add_hidden(tare_doc *doc, double seconds)
{
    tare_doc_quantity(doc, TARE_MUTED, seconds >= 1e-9 ? seconds : NAN, "s");
}

static void write_gpu(tare_doc *doc, const tare_gpu_time *gpu)
{
    tare_doc_gap(doc);
    TARE_COLUMNS(doc, {gpu->devices > 1 ? "The GPUs" : "The GPU"}, {"Time", TARE_NUMBERS},
                 {"", TARE_NUMBERS}, {"", TARE_BARS, .unit = "s", .is_linear = true},
                 {"And hidden by compute", TARE_NUMBERS});
    begin_row(doc, "compute", gpu->busy_s - gpu->exposed_communication_s, gpu->span_s);
    tare_doc_cell(doc, TARE_PLAIN, "");
    if (gpu->communication_s > 0) {
        begin_row(doc, "communication", gpu->exposed_communication_s, gpu->span_s);
        add_hidden(doc, gpu->communication_s - gpu->exposed_communication_s);
    }
    if (gpu->copy_s > 0) {
        begin_row(doc, "copies", gpu->exposed_copy_s, gpu->span_s);
        add_hidden(doc, gpu->copy_s - gpu->exposed_copy_s);
    }
    begin_row(doc, "idle", gpu->idle_s, gpu->span_s);
    tare_doc_cell(doc, TARE_PLAIN, "");
    tare_doc_end_table(doc);
}

/* A saved Run has the step's time and the shares, and no advice. */
static void write_kept_loop(tare_doc *doc, const tare_point *point)
{
    double step_s = tare_point_value(point, "step_time");

    if (step_s > 0)
        tare_doc_line(doc, TARE_PLAIN, "A step takes %s.", tare_format_quantity(step_s, "s").text);
    for (tare_phase phase = 0; phase < TARE_PHASES; phase++) {
        double share = tare_point_value(point, tare_phase_share_metric(phase));
        if (isnan(share))
            return;
        tare_buffer_printf(&doc->text, "%s %s %.0f%%",
                           phase ? "," : "Wall time:", tare_phase_name(phase), 100 * share);
    }
    tare_doc_line(doc, TARE_PLAIN, ".");
    tare_doc_gap(doc);
}

static void write_diagnosis(tare_doc *doc, const tare_content *content)
{
    const tare_profile *profile = content->profile;
    const tare_profile_advice *advice;
    if (!profile && tare_run_is(content->run, "profile") && tare_run_point_count(content->run))
        write_kept_loop(doc, tare_run_point_at(content->run, 0));
    if (!profile || !tare_has_diagnosis(profile))
        return;

    if (profile->loop.steps > 0 || profile->loop.wall_s > 0)
        write_pace(doc, profile);
    if (profile->gpu.span_s > 0)
        tare_doc_headline(doc, TARE_STRONG, "%s kernels %.1f%% of the time: %s of %s.",
                          profile->gpu.devices > 1 ? "The GPUs run" : "The GPU runs",
                          100 * profile->gpu.busy_s / profile->gpu.span_s,
                          tare_format_quantity(profile->gpu.busy_s, "s").text,
                          tare_format_quantity(profile->gpu.span_s, "s").text);
    if (!profile->events && profile->advice.count + profile->warnings.count == 0)
        tare_doc_line(doc, TARE_MUTED, "Nothing stands out.");
    for (size_t i = 0; (advice = tare_list_at(&profile->advice, i)); i++) {
        tare_doc_gap(doc);
        tare_doc_add(doc, TARE_UNSURE, "%s:", advice->cause);
        write_wrapped(doc, advice->text, strlen(advice->cause) + 1);
    }
    if (profile->gpu.span_s > 0)
        write_gpu(doc, &profile->gpu);
    if (profile->loop.wall_s > 0)
        write_phases(doc, &profile->loop);
    tare_doc_gap(doc);
}

/* The profile's own summary follows. */
static bool lead_with_diagnosis(tare_doc *doc, const tare_content *content)
{
    if (doc->medium != TARE_TERMINAL)
        write_diagnosis(doc, content);
    return false;
}

const tare_view tare_diagnosis_view = {.media = TARE_TERMINAL,
                                       .write = write_diagnosis,
                                       .headline = lead_with_diagnosis,
                                       .has_text_headline = true};
