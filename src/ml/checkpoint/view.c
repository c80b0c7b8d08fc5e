/* A checkpointing plan, or the trade-off between memory and time. */
#include "render/view.h"
#include "core/base/unit.h"
#include "ml/checkpoint/plan.h"

enum {
    CHART_WIDTH = 64,
    CHART_HEIGHT = 8,
    LABEL_WIDTH = 10,
    BAR_WIDTH = 20,
    MOST_MOVES = 40
};

static void add_extra(tare_doc *doc, tare_style style, const tare_plan *plan,
                      const tare_schedule *schedule)
{
    double whole_s = plan->info.store_all_s;
    double share = !schedule ? NAN : whole_s > 0 ? schedule->info.recompute_s / whole_s : 0;

    tare_doc_number(doc, style, share, "+%.1f%%", 100 * share);
}

static void write_schedules(tare_doc *doc, const tare_plan *plan, const tare_plan_row *row)
{
    const tare_schedule *schedules[] = {row->optimal, row->usual};

    tare_doc_heading(doc, "Within %s", TARE_BYTES((double)row->budget_bytes));
    TARE_COLUMNS(doc, {"Schedule"}, {"Time", TARE_NUMBERS}, {"Extra", TARE_NUMBERS},
                 {"Repeats", TARE_NUMBERS}, {"Peak", TARE_NUMBERS});
    for (size_t i = 0; i < 2 && schedules[i]; i++) {
        const tare_schedule_info *info = &schedules[i]->info;
        tare_doc_cell(doc, i == 0 ? TARE_STRONG : TARE_PLAIN, "%s", info->policy);
        tare_doc_quantity(doc, TARE_PLAIN, info->time_s, "s");
        add_extra(doc, TARE_PLAIN, plan, schedules[i]);
        tare_doc_quantity(doc, TARE_PLAIN, (double)info->recompute_count, "");
        tare_doc_quantity(doc, TARE_PLAIN, (double)info->peak_bytes, "B");
    }
    tare_doc_end_table(doc);
}

static void write_gain(tare_doc *doc, const tare_plan *plan, const tare_plan_row *row)
{
    const tare_schedule_info *ours = &row->optimal->info,
                             *theirs = tare_schedule_get_info(row->usual);
    const char *baseline = plan->has_policy ? "that policy" : "the best usual policy";

    tare_doc_gap(doc);
    if (!theirs)
        tare_doc_line(doc, TARE_BETTER, "No usual policy fits.");
    else if (theirs->peak_bytes > row->budget_bytes)
        tare_doc_line(doc, TARE_BETTER, "That policy does not fit.");
    else if (ours->recompute_count == 0)
        tare_doc_line(doc, TARE_BETTER, "Everything can be stored.");
    else if (ours->recompute_s >= theirs->recompute_s * (1 - 1e-9))
        tare_doc_line(doc, TARE_BETTER, "Nothing is gained over %s.", baseline);
    else
        tare_doc_line(doc, TARE_BETTER,
                      "A step takes %.2g%% less time than with %s, and recomputing %.0f%% less.",
                      100 * (1 - ours->time_s / theirs->time_s), baseline,
                      100 * (1 - ours->recompute_s / theirs->recompute_s));
}

static void add_span(tare_doc *doc, const tare_chain *chain, size_t from, size_t to)
{
    const char *first = chain->names.items[from - 1], *last = chain->names.items[to - 1];

    if (from == to) {
        tare_doc_cell(doc, TARE_PLAIN, "%zu", from);
        tare_doc_cell(doc, TARE_MUTED, "%.60s", first);
        return;
    }
    tare_doc_cell(doc, TARE_PLAIN, "%zu to %zu", from, to);
    if (*first && *last)
        tare_buffer_printf(&doc->text, "%.30s to %.30s", first, last);
    tare_doc_cell(doc, TARE_MUTED, "");
}

static void write_moves(tare_doc *doc, const tare_plan *plan, const tare_schedule *schedule)
{
    size_t count = schedule->move_count;
    size_t shown = doc->options.everything || count <= MOST_MOVES ? count : MOST_MOVES / 2;

    tare_doc_gap(doc);
    TARE_COLUMNS(doc, {"Do"}, {"Layers"}, {"Names"}, {"Peak", TARE_NUMBERS});
    for (const tare_move *move = schedule->moves; move < schedule->moves + shown; move++) {
        bool down = move->op == TARE_STEP_BACKWARD;
        if (move->op == TARE_STEP_FREE)
            continue;
        tare_doc_cell(doc, TARE_PLAIN, "%s", tare_step_op_name(move->op));
        add_span(doc, plan->chain, down ? move->last : move->first,
                 down ? move->first : move->last);
        tare_doc_quantity(doc, TARE_PLAIN, (double)move->peak_bytes, "B");
    }
    tare_doc_end_table(doc);
    if (shown < count)
        tare_doc_line(doc, TARE_PLAIN, "And so on, for %zu steps in all.",
                      schedule->info.step_count);
    tare_doc_line(doc, TARE_MUTED,
                  "A forward keeps only its last output. A record keeps all that backward needs.");
}

/* In block characters, which only a terminal lines up. */
static void draw_memory(tare_doc *doc, const tare_schedule *schedule)
{
    static const char *const eighths[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    double bytes[CHART_WIDTH], peak = (double)schedule->info.peak_bytes;
    tare_quantity end = tare_format_quantity(schedule->info.time_s, "s");
    if (peak == 0 || doc->medium != TARE_TERMINAL)
        return;

    tare_schedule_memory_curve(bytes, CHART_WIDTH, schedule);
    tare_doc_gap(doc);
    for (int level = CHART_HEIGHT - 1; level >= 0; level--) {
        bool has_label = (level + 1) % (CHART_HEIGHT / 2) == 0;
        tare_doc_add(doc, TARE_PLAIN, "%*s %s", LABEL_WIDTH,
                     has_label ? TARE_BYTES(peak * (level + 1) / CHART_HEIGHT) : "",
                     has_label ? "┤" : "│");
        for (size_t i = 0, blanks = 0; i < CHART_WIDTH; i++) {
            long filled = lround(8 * fmin(1, bytes[i] / peak * CHART_HEIGHT - level));
            if (filled > 0)
                tare_buffer_printf(&doc->text, "%*s%s", (int)blanks, "", eighths[filled]);
            blanks = filled > 0 ? 0 : blanks + 1;
        }
        tare_doc_line(doc, TARE_ACCENT, "");
    }
    tare_buffer_printf(&doc->text, "%*s └", LABEL_WIDTH, "0 B");
    tare_buffer_repeat(&doc->text, "─", CHART_WIDTH - 1 - tare_text_width(end.text));
    tare_doc_line(doc, TARE_PLAIN, " %s", end.text);
}

static void write_curve(tare_doc *doc, const tare_plan *plan)
{
    const tare_plan_row *row;
    double longest = 0;

    /* The least budget can cost many times what the others do, so its bar may run off the scale. */
    for (size_t i = 0; i < 2 && (row = tare_plan_row_at(plan, i)); i++)
        longest = row->optimal->info.recompute_s > 0 ? row->optimal->info.recompute_s : longest;
    tare_doc_gap(doc);
    TARE_COLUMNS(doc, {"Budget", TARE_NUMBERS}, {"Share", TARE_NUMBERS}, {"Time", TARE_NUMBERS},
                 {"Extra", TARE_NUMBERS}, {""}, {"Best usual"}, {"Its extra", TARE_NUMBERS});
    for (size_t i = 0; (row = tare_plan_row_at(plan, i)); i++) {
        double budget = (double)row->budget_bytes, whole = (double)plan->info.store_all_bytes;
        double length = longest > 0 ? BAR_WIDTH * row->optimal->info.recompute_s / longest : 0;
        tare_doc_quantity(doc, TARE_PLAIN, budget, "B");
        tare_doc_cell(doc, TARE_PLAIN, "%.0f%%", whole > 0 ? 100 * budget / whole : 100);
        tare_doc_quantity(doc, TARE_PLAIN, row->optimal->info.time_s, "s");
        add_extra(doc, TARE_STRONG, plan, row->optimal);
        tare_buffer_repeat(&doc->text, "█", (size_t)lround(fmin(length, BAR_WIDTH)));
        tare_doc_cell(doc, TARE_ACCENT, "%s", length >= BAR_WIDTH + 1 ? "▶" : "");
        tare_doc_cell(doc, TARE_MUTED, "%s", row->usual ? row->usual->info.policy : "no fit");
        add_extra(doc, TARE_MUTED, plan, row->usual);
    }
    tare_doc_end_table(doc);
}

static void write_limits(tare_doc *doc, const tare_plan *plan)
{
    uint64_t slot_bytes = 0, group_size = 1;
    const tare_plan_row *row;

    for (size_t i = 0; (row = tare_plan_row_at(plan, i)); i++) {
        slot_bytes = tare_larger(slot_bytes, row->optimal->info.slot_bytes);
        group_size = tare_larger(group_size, row->optimal->info.layers_per_group);
    }
    tare_doc_gap(doc);
    tare_doc_line(doc, TARE_MUTED,
                  "Times are predicted from the chain. Optimal means among nested schedules.");
    if (group_size > 1)
        tare_doc_line(
            doc, TARE_MUTED,
            "The chain was coarsened: its outer cuts were chosen among groups of %zu layers.",
            (size_t)group_size);
    if (slot_bytes)
        tare_doc_line(doc, TARE_MUTED, "Choices were ranked in slots of %s%s; each peak is exact.",
                      plan->is_curve ? "up to " : "", TARE_BYTES((double)slot_bytes));
}

tare_status tare_report_plan(char **out, const tare_plan *plan, const tare_report_options *options)
{
    tare_doc doc;
    TARE_TRY(tare_doc_open(&doc, out, options));
    TARE_REQUIRE(plan);

    const tare_plan_row *row = tare_plan_row_at(plan, 0);
    const tare_chain_info *chain = &plan->info;
    tare_doc_line(&doc, TARE_PLAIN,
                  "%zu layer%s. Storing everything takes %s and %s. The least that fits is %s.",
                  chain->layer_count, tare_plural(chain->layer_count),
                  TARE_BYTES((double)chain->store_all_bytes),
                  tare_format_quantity(chain->store_all_s, "s").text,
                  TARE_BYTES((double)chain->min_budget_bytes));
    if (!row->optimal) {
        tare_doc_gap(&doc);
        tare_doc_line(
            &doc, TARE_FAILED, "Nothing fits in %s. The smallest budget that does is %llu bytes.",
            TARE_BYTES((double)row->budget_bytes), (unsigned long long)chain->min_budget_bytes);
        return tare_doc_finish(out, &doc);
    }
    if (plan->is_curve) {
        write_curve(&doc, plan);
    } else {
        write_schedules(&doc, plan, row);
        write_gain(&doc, plan, row);
        write_moves(&doc, plan, row->optimal);
        draw_memory(&doc, row->optimal);
    }
    write_limits(&doc, plan);
    return tare_doc_finish(out, &doc);
}
