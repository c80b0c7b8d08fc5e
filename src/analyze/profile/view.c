/* A profile as a table of functions and a flame graph, or what a Run has kept of one. */
#include "analyze/profile/view.h"

#include <stdlib.h>

#include "analyze/profile/flame_walk.h"
#include "core/model/profile.h"
#include "data/formats/text.h"

enum {
    SHORT_TABLE_ROWS = 15,
    BRIEF_TABLE_ROWS = 8, /* below a diagnosis, which must stay on the screen */
    MOST_OPERATORS = 8,
    MOST_BOXES = 6000,
    WIDEST_NAME = 60 /* on a terminal */
};

static const double least_share = 0.002;

static double total_of(const tare_profile *profile)
{
    return tare_weights_sum(&profile->self_s);
}

/* A kernel's name is mostly namespaces and parameters, which do not tell it from the next. */
static void add_short_name(tare_buffer *out, const char *name)
{
    static const char *const noise[] = {
        "void ", "at::native::", "(anonymous namespace)::", "at::detail::", "c10::", "std::"};
    int depth = 0;

    for (const char *at = name;
         *at && !(*at == '(' && depth == 0 && out->length && at[1] != 'a' && at[-1] != ' ');) {
        size_t i = 0;
        while (i < TARE_COUNT_OF(noise) && !tare_starts_with(at, noise[i]))
            i++;
        depth += (*at == '<') - (*at == '>');
        tare_buffer_add_bytes(out, at, i == TARE_COUNT_OF(noise));
        at += i < TARE_COUNT_OF(noise) ? strlen(noise[i]) : 1;
    }
}

void tare_doc_function_name(tare_doc *doc, const char *name)
{
    bool is_shortened = doc->medium != TARE_TERMINAL || !doc->options.everything;
    size_t widest = doc->medium == TARE_TERMINAL ? WIDEST_NAME : 3 * WIDEST_NAME;
    tare_buffer brief = {0};

    if (is_shortened && tare_starts_with(name, "void "))
        add_short_name(&brief, name);
    name = brief.text ? brief.text : name;
    if (is_shortened && tare_text_width(name) > widest)
        tare_add_fitted(&doc->text, name, widest);
    else
        tare_buffer_add(&doc->text, name);
    tare_doc_cell(doc, TARE_PLAIN, "");
    tare_buffer_clear(&brief);
}

void tare_doc_time_and_share(tare_doc *doc, tare_style style, double seconds, double whole_s)
{
    tare_doc_quantity(doc, style, seconds, "s");
    tare_doc_number(doc, TARE_MUTED, seconds / whole_s, "%.1f%%", 100 * seconds / whole_s);
}

static void begin_table(tare_doc *doc, const char *title)
{
    TARE_COLUMNS(doc, {title}, {"Self", TARE_NUMBERS}, {"", TARE_NUMBERS}, {"Total", TARE_NUMBERS},
                 {"", TARE_NUMBERS}, {"Calls", TARE_NUMBERS}, {"Where"});
}

static void add_place(tare_buffer *out, const char *file, size_t line)
{
    tare_buffer_add(out, file ? basename(file) : "");
    if (file && line)
        tare_buffer_printf(out, ":%zu", line);
}

static void write_functions(tare_doc *doc, const tare_profile *profile)
{
    double whole_s = total_of(profile), rest_s = 0;
    size_t rest = 0, most = tare_has_diagnosis(profile) ? BRIEF_TABLE_ROWS : SHORT_TABLE_ROWS;

    begin_table(doc, profile->gpu.devices ? "On the GPU" : "Function");
    for (size_t i = 0; i < profile->row_count; i++) {
        const tare_profiled_function *each = &profile->rows[i].function;
        size_t calls = profile->rows[i].frame->calls;
        if (!doc->options.everything && (i >= most || each->self_s < least_share * whole_s)) {
            rest += each->self_s > 0;
            rest_s += each->self_s;
            continue;
        }
        tare_doc_function_name(doc, each->name);
        tare_doc_time_and_share(doc, TARE_STRONG, each->self_s, whole_s);
        tare_doc_time_and_share(
            doc, TARE_PLAIN,
            profile->gpu.devices && each->total_s == each->self_s ? NAN : each->total_s, whole_s);
        tare_doc_number(doc, TARE_PLAIN, calls ? (double)calls : NAN, "%zu", calls);
        add_place(&doc->text, each->file, each->busiest_line ? each->busiest_line : each->line);
        tare_doc_cell(doc, TARE_MUTED, "");
    }
    tare_doc_end_table(doc);
    if (rest > 0)
        tare_doc_line(doc, TARE_MUTED, "And %.1f%% in %zu more.", 100 * rest_s / whole_s, rest);
}

/* The one with the most time after `above`, in the order of the rows if they tie. */
static const tare_function_row *next_by(const tare_profile *profile, const tare_function_row *above,
                                        double (*time_of)(const tare_function_row *))
{
    const tare_function_row *best = NULL;

    for (const tare_function_row *each = profile->rows; each < profile->rows + profile->row_count;
         each++) {
        bool is_below = !above || time_of(each) < time_of(above) ||
                        (time_of(each) == time_of(above) && each > above);
        if (is_below && (!best || time_of(each) > time_of(best)))
            best = each;
    }
    return best && time_of(best) > least_share * total_of(profile) ? best : NULL;
}

static double operator_time(const tare_function_row *row)
{
    return row->operator_s;
}

/* With the native code that it calls, and without other Python functions. */
static double python_time(const tare_function_row *row)
{
    double seconds = 0;

    for (size_t i = 0; i < row->frame->line_count; i++)
        seconds += row->frame->lines[i].seconds;
    return seconds;
}

static void write_ranking(tare_doc *doc, const tare_profile *profile, const char *title,
                          double (*time_of)(const tare_function_row *))
{
    const tare_function_row *row = next_by(profile, NULL, time_of);
    if (!row)
        return;

    tare_doc_gap(doc);
    TARE_COLUMNS(doc, {title}, {"Time", TARE_NUMBERS}, {"", TARE_NUMBERS}, {"Where"});
    for (size_t i = 0; row && i < MOST_OPERATORS; i++, row = next_by(profile, row, time_of)) {
        tare_doc_function_name(doc, row->function.name);
        tare_doc_time_and_share(doc, TARE_STRONG, time_of(row), total_of(profile));
        add_place(&doc->text, row->function.busiest_line ? row->function.file : NULL,
                  row->function.busiest_line);
        tare_doc_cell(doc, TARE_MUTED, "");
    }
    tare_doc_end_table(doc);
}

/* Otherwise the first table has said the same. */
static bool is_mostly_native(const tare_profile *profile)
{
    double self_s = 0, with_native_s = 0;

    for (size_t i = 0; i < profile->row_count; i++) {
        with_native_s += python_time(&profile->rows[i]);
        self_s += profile->rows[i].frame->kind == TARE_FRAME_PYTHON
                      ? profile->rows[i].function.self_s
                      : 0;
    }
    return self_s < 0.7 * with_native_s;
}

typedef struct profile_drawing {
    tare_doc *doc;
    const tare_profile *profile;
    const double *totals;
} profile_drawing;

static void draw_call(void *context, uint32_t call, size_t depth)
{
    static const tare_style styles[] = {
        [TARE_FRAME_NATIVE] = TARE_ACCENT + 4, [TARE_FRAME_SYSTEM] = TARE_ACCENT + 4,
        [TARE_FRAME_PYTHON] = TARE_ACCENT,     [TARE_FRAME_OPERATOR] = TARE_ACCENT + 2,
        [TARE_FRAME_OTHER] = TARE_BACKGROUND,  [TARE_FRAME_KERNEL] = TARE_ACCENT + 4};
    const profile_drawing *self = context;
    const tare_frame *frame = self->profile->tree.calls[call].frame;
    double share = self->totals[call] / self->totals[TARE_ROOT_CALL];

    tare_buffer_printf(&self->doc->text, "%s\n", frame->name);
    add_place(&self->doc->text, frame->file, frame->line);
    tare_doc_flame_box(self->doc, (tare_flame_box){frame->name, depth, share, styles[frame->kind]},
                       "%s%s, %.1f%%", frame->file ? "\n" : "",
                       tare_format_quantity(self->totals[call], "s").text, 100 * share);
}

static void draw(tare_doc *doc, const tare_profile *profile)
{
    double *totals = tare_tree_totals(&profile->tree, &profile->self_s);

    tare_doc_line(
        doc, TARE_MUTED,
        "Callers are above what they call, and width is time%s. Python is blue, operators "
        "are green and %s amber. Click to zoom.",
        profile->gpu.devices ? " on the GPU" : "",
        profile->gpu.devices ? "kernels are" : "native code is");
    tare_doc_flame_graph(doc);
    doc->out.failed |= !totals || !tare_walk_flames(&profile->tree, totals, MOST_BOXES, draw_call,
                                                    &(profile_drawing){doc, profile, totals});
    tare_doc_end_flame_graph(doc);
    free(totals);
}

static bool is_profiled(const tare_point *point)
{
    return tare_point_is_in(point, "profiled function") || tare_point_is_in(point, "profile");
}

static void write_kept_functions(tare_doc *doc, const tare_run *run)
{
    const tare_point *point;
    double whole_s = NAN;

    begin_table(doc, "Function");
    for (size_t i = 0; (point = tare_run_point_at(run, i)); i++) {
        if (tare_point_is_in(point, "profile"))
            whole_s = /* the first of a trace, the second of samples */
                fmax(tare_point_value(point, "total_time"), tare_point_value(point, "cpu_time"));
        if (!tare_point_is_in(point, "profiled function"))
            continue;
        tare_doc_function_name(doc, tare_point_get_info(point)->name);
        tare_doc_time_and_share(doc, TARE_STRONG, tare_point_value(point, "self_time"), whole_s);
        tare_doc_time_and_share(doc, TARE_PLAIN, tare_point_value(point, "total_time"), whole_s);
        tare_doc_cell(doc, TARE_PLAIN, "");
        tare_doc_cell(doc, TARE_MUTED, "");
    }
    tare_doc_end_table(doc);
}

static void write_profile(tare_doc *doc, const tare_content *content)
{
    const tare_profile *profile = content->profile;

    if (!profile && tare_run_is(content->run, "profile"))
        write_kept_functions(doc, content->run);
    if (!profile)
        return;
    if (doc->medium == TARE_PAGE)
        draw(doc, profile);
    write_functions(doc, profile);
    if (!profile->events || profile->gpu.devices)
        write_ranking(doc, profile, profile->gpu.devices ? "Launched by" : "Operator",
                      operator_time);
    if (is_mostly_native(profile) && (!tare_has_diagnosis(profile) || doc->options.everything))
        write_ranking(doc, profile, "Python, with native code below", python_time);
}

static bool write_summary(tare_doc *doc, const tare_content *content)
{
    const tare_profile *profile = content->profile;
    const tare_point *kept =
        tare_run_is(content->run, "profile") ? tare_run_point_at(content->run, 0) : NULL;
    if (!profile && !kept)
        return false;

    const char *name = profile ? profile->name : tare_point_get_info(kept)->name;
    double wall_s = profile ? profile->wall_s : tare_point_value(kept, "time"),
           cpu_s = profile ? profile->cpu_s : tare_point_value(kept, "cpu_time");

    tare_doc_gap(doc);
    doc->role = profile && tare_has_diagnosis(profile) ? TARE_PARAGRAPH : TARE_HEADLINE;
    tare_buffer_printf(&doc->text, "`%.200s` %s %s", name, isnan(cpu_s) ? "covers" : "took",
                       tare_format_quantity(wall_s, "s").text);
    if (!isnan(cpu_s))
        tare_buffer_printf(&doc->text, ", and %s of CPU time",
                           tare_format_quantity(cpu_s, "s").text);
    if (profile && profile->events)
        tare_buffer_printf(&doc->text, ", in %zu event%s", profile->events,
                           tare_plural(profile->events));
    tare_doc_line(doc, TARE_PROSE, ".");
    if (profile && profile->samples > 0)
        tare_doc_line(
            doc, TARE_MUTED,
            "%zu sample%s from %s, over %zu process%s. %.1f%% of the stacks are complete.",
            profile->samples, tare_plural(profile->samples), profile->source, profile->processes,
            profile->processes == 1 ? "" : "es",
            floor(1000 * (double)profile->complete_stacks / (double)profile->samples) / 10);
    return true;
}

const tare_view tare_profile_view = {.title = "Where the time goes",
                                     .write = write_profile,
                                     .headline = write_summary,
                                     .has_text_headline = true};
const tare_view tare_kept_profile_view = {.kind = "profile", .covers = is_profiled};
