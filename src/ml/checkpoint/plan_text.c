/* A checkpointing plan, or the trade-off between memory and time. */
#include "core/base/options.h"
#include "core/base/unit.h"
#include "ml/checkpoint/plan.h"
#include "render/grid.h"

enum {
    CHART_WIDTH = 64,
    CHART_HEIGHT = 8,
    LABEL_WIDTH = 10,
    BAR_WIDTH = 20,
    MOST_MOVES = 40
};

#define SECONDS(value) tare_format_quantity(value, "s").text

static void add_paragraph(tare_screen *screen, const char *style, tare_buffer *text)
{
    tare_buffer_add(&screen->out, "\n");
    tare_screen_take_line(screen, style, text);
}

static void write_chain(tare_screen *screen, const tare_chain_info *chain)
{
    tare_buffer text = {0};

    tare_buffer_printf(
        &text, "%zu layer%s. Storing everything takes %s and %s. The least that fits is %s.",
        chain->layer_count, chain->layer_count == 1 ? "" : "s",
        TARE_BYTES((double)chain->store_all_bytes), SECONDS(chain->store_all_s),
        TARE_BYTES((double)chain->min_budget_bytes));
    tare_screen_take_line(screen, TARE_PLAIN, &text);
}

static double extra_share(const tare_plan *plan, const tare_schedule *schedule)
{
    return plan->info.store_all_s > 0 ? schedule->info.recompute_s / plan->info.store_all_s : 0;
}

static void add_extra(tare_grid *grid, const char *style, const tare_plan *plan,
                      const tare_schedule *schedule)
{
    if (schedule)
        tare_grid_printf(grid, style, "+%.1f%%", 100 * extra_share(plan, schedule));
    else
        tare_grid_add(grid, style, "");
}

static void write_schedules(tare_screen *screen, const tare_plan *plan, const tare_plan_row *row)
{
    static const char *const headings[] = {"Time", "Extra", "Repeats", "Peak"};
    const tare_schedule *schedules[] = {row->optimal, row->usual};
    tare_buffer text = {0};
    tare_grid grid = {0};

    tare_buffer_printf(&text, "Within %s", TARE_BYTES((double)row->budget_bytes));
    tare_screen_take_heading(screen, &text);
    tare_grid_column(&grid, TARE_ALIGN_LEFT, "Schedule");
    for (size_t i = 0; i < TARE_COUNT_OF(headings); i++)
        tare_grid_column(&grid, TARE_ALIGN_RIGHT, headings[i]);
    for (size_t i = 0; i < 2 && schedules[i]; i++) {
        const tare_schedule_info *info = &schedules[i]->info;
        tare_grid_add(&grid, i == 0 ? TARE_BOLD : TARE_PLAIN, info->policy);
        tare_grid_add_quantity(&grid, TARE_PLAIN, info->time_s, "s");
        add_extra(&grid, TARE_PLAIN, plan, schedules[i]);
        tare_grid_printf(&grid, TARE_PLAIN, "%zu", info->recompute_count);
        tare_grid_add_quantity(&grid, TARE_PLAIN, (double)info->peak_bytes, "B");
    }
    tare_grid_write(screen, &grid);
}

static void write_gain(tare_screen *screen, const tare_plan *plan, const tare_plan_row *row)
{
    const tare_schedule_info *ours = &row->optimal->info,
                             *theirs = tare_schedule_get_info(row->usual);
    const char *rival = plan->has_policy ? "that policy" : "the best usual policy";
    tare_buffer text = {0};

    if (!theirs)
        tare_buffer_add(&text, "No usual policy fits.");
    else if (theirs->peak_bytes > row->budget_bytes)
        tare_buffer_add(&text, "That policy does not fit.");
    else if (ours->recompute_count == 0)
        tare_buffer_add(&text, "Everything can be stored.");
    else if (ours->recompute_s >= theirs->recompute_s * (1 - 1e-9))
        tare_buffer_printf(&text, "Nothing is gained over %s.", rival);
    else
        tare_buffer_printf(
            &text, "A step takes %.2g%% less time than with %s, and recomputing %.0f%% less.",
            100 * (1 - ours->time_s / theirs->time_s), rival,
            100 * (1 - ours->recompute_s / theirs->recompute_s));
    add_paragraph(screen, TARE_GREEN, &text);
}

static void add_span(tare_grid *grid, const tare_chain *chain, size_t from, size_t to)
{
    const char *first = chain->names.items[from - 1], *last = chain->names.items[to - 1];

    if (from == to) {
        tare_grid_printf(grid, TARE_PLAIN, "%zu", from);
        tare_grid_printf(grid, TARE_DIM, "%.60s", first);
        return;
    }
    tare_grid_printf(grid, TARE_PLAIN, "%zu to %zu", from, to);
    if (*first && *last)
        tare_grid_printf(grid, TARE_DIM, "%.30s to %.30s", first, last);
    else
        tare_grid_add(grid, TARE_DIM, "");
}

static void write_moves(tare_screen *screen, const tare_plan *plan, const tare_schedule *schedule,
                        bool everything)
{
    size_t shown =
        everything || schedule->move_count <= MOST_MOVES ? schedule->move_count : MOST_MOVES / 2;
    tare_buffer text = {0};
    tare_grid grid = {0};

    tare_buffer_add(&screen->out, "\n");
    tare_grid_column(&grid, TARE_ALIGN_LEFT, "Do");
    tare_grid_column(&grid, TARE_ALIGN_LEFT, "Layers");
    tare_grid_column(&grid, TARE_ALIGN_LEFT, "Names");
    tare_grid_column(&grid, TARE_ALIGN_RIGHT, "Peak");
    for (const tare_move *move = schedule->moves; move < schedule->moves + shown; move++) {
        bool down = move->op == TARE_STEP_BACKWARD;
        if (move->op == TARE_STEP_FREE)
            continue;
        tare_grid_add(&grid, TARE_PLAIN, tare_step_op_name(move->op));
        add_span(&grid, plan->chain, down ? move->last : move->first,
                 down ? move->first : move->last);
        tare_grid_add_quantity(&grid, TARE_PLAIN, (double)move->peak_bytes, "B");
    }
    tare_grid_write(screen, &grid);
    if (shown < schedule->move_count)
        tare_buffer_printf(&text, "And so on, for %zu steps in all.", schedule->info.step_count);
    tare_screen_take_line(screen, TARE_PLAIN, &text);
    tare_buffer_add(
        &text, "A forward keeps only its last output. A record keeps all that backward needs.");
    tare_screen_take_line(screen, TARE_DIM, &text);
}

static void draw_memory(tare_screen *screen, const tare_schedule *schedule)
{
    static const char *const eighths[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    double bytes[CHART_WIDTH], peak = (double)schedule->info.peak_bytes;
    tare_buffer bars = {0};
    if (peak == 0)
        return;

    tare_schedule_memory_curve(bytes, CHART_WIDTH, schedule);
    tare_buffer_add(&screen->out, "\n");
    for (int level = CHART_HEIGHT - 1; level >= 0; level--) {
        bool has_label = (level + 1) % (CHART_HEIGHT / 2) == 0;
        tare_buffer_printf(&screen->out, "%*s %s", LABEL_WIDTH,
                           has_label ? TARE_BYTES(peak * (level + 1) / CHART_HEIGHT) : "",
                           has_label ? "┤" : "│");
        for (size_t i = 0, blanks = 0; i < CHART_WIDTH; i++) {
            long filled = lround(8 * fmin(1, bytes[i] / peak * CHART_HEIGHT - level));
            blanks += filled <= 0;
            if (filled <= 0)
                continue;
            tare_buffer_repeat(&bars, eighths[0], blanks);
            tare_buffer_add(&bars, eighths[filled]);
            blanks = 0;
        }
        tare_screen_take(screen, TARE_CYAN, &bars);
        tare_buffer_add(&screen->out, "\n");
    }
    tare_quantity end = tare_format_quantity(schedule->info.time_s, "s");
    tare_buffer_printf(&screen->out, "%*s └", LABEL_WIDTH, "0 B");
    tare_buffer_repeat(&screen->out, "─", CHART_WIDTH - 1 - tare_text_width(end.text));
    tare_buffer_printf(&screen->out, " %s\n", end.text);
}

static void write_curve(tare_screen *screen, const tare_plan *plan)
{
    static const char *const headings[] = {"Budget", "Share",      "Time",     "Extra",
                                           "",       "Best usual", "Its extra"};
    double longest = 0;
    const tare_plan_row *row;
    tare_buffer bar = {0};
    tare_grid grid = {0};

    /* The least budget can cost many times what the others do, so its bar may run off the scale. */
    for (size_t i = 0; i < 2 && (row = tare_plan_row_at(plan, i)); i++)
        longest = row->optimal->info.recompute_s > 0 ? row->optimal->info.recompute_s : longest;
    tare_buffer_add(&screen->out, "\n");
    for (size_t i = 0; i < TARE_COUNT_OF(headings); i++)
        tare_grid_column(&grid, i == 4 || i == 5 ? TARE_ALIGN_LEFT : TARE_ALIGN_RIGHT, headings[i]);
    for (size_t i = 0; (row = tare_plan_row_at(plan, i)); i++) {
        double budget = (double)row->budget_bytes, whole = (double)plan->info.store_all_bytes;
        double length = longest > 0 ? BAR_WIDTH * row->optimal->info.recompute_s / longest : 0;
        tare_grid_add_quantity(&grid, TARE_PLAIN, budget, "B");
        tare_grid_printf(&grid, TARE_PLAIN, "%.0f%%", whole > 0 ? 100 * budget / whole : 100);
        tare_grid_add_quantity(&grid, TARE_PLAIN, row->optimal->info.time_s, "s");
        add_extra(&grid, TARE_BOLD, plan, row->optimal);
        tare_buffer_repeat(&bar, "█", (size_t)lround(fmin(length, BAR_WIDTH)));
        tare_buffer_add(&bar, length >= BAR_WIDTH + 1 ? "▶" : "");
        tare_grid_take(&grid, TARE_CYAN, &bar);
        tare_grid_add(&grid, TARE_DIM, row->usual ? row->usual->info.policy : "no fit");
        add_extra(&grid, TARE_DIM, plan, row->usual);
    }
    tare_grid_write(screen, &grid);
}

static void write_limits(tare_screen *screen, const tare_plan *plan)
{
    uint64_t slot_bytes = 0, group_size = 1;
    const tare_plan_row *row;
    tare_buffer text = {0};

    for (size_t i = 0; (row = tare_plan_row_at(plan, i)); i++) {
        slot_bytes = tare_larger(slot_bytes, row->optimal->info.slot_bytes);
        group_size = tare_larger(group_size, row->optimal->info.layers_per_group);
    }
    tare_buffer_add(&text,
                    "Times are predicted from the chain. Optimal means among nested schedules.");
    add_paragraph(screen, TARE_DIM, &text);
    if (group_size > 1)
        tare_buffer_printf(
            &text,
            "The chain was coarsened: its outer cuts were chosen among groups of %zu layers.",
            (size_t)group_size);
    tare_screen_take_line(screen, TARE_DIM, &text);
    if (slot_bytes)
        tare_buffer_printf(&text, "Choices were ranked in slots of %s%s; each peak is exact.",
                           plan->is_curve ? "up to " : "", TARE_BYTES((double)slot_bytes));
    tare_screen_take_line(screen, TARE_DIM, &text);
}

static void write_refusal(tare_screen *screen, const tare_plan *plan, const tare_plan_row *row)
{
    tare_buffer text = {0};

    tare_buffer_printf(&text, "Nothing fits in %s. The smallest budget that does is %llu bytes.",
                       TARE_BYTES((double)row->budget_bytes),
                       (unsigned long long)plan->info.min_budget_bytes);
    add_paragraph(screen, TARE_RED, &text);
}

tare_status tare_report_plan(char **out, const tare_plan *plan, const tare_report_options *options)
{
    tare_report_options chosen = TARE_REPORT_OPTIONS_INIT;
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(plan);
    TARE_TRY(tare_options_copy(&chosen, sizeof chosen, options));

    tare_screen screen = {.color = chosen.color};
    const tare_plan_row *row = tare_plan_row_at(plan, 0);
    write_chain(&screen, &plan->info);
    if (!row->optimal) {
        write_refusal(&screen, plan, row);
        return tare_buffer_finish(out, &screen.out);
    }
    if (plan->is_curve) {
        write_curve(&screen, plan);
    } else {
        write_schedules(&screen, plan, row);
        write_gain(&screen, plan, row);
        write_moves(&screen, plan, row->optimal, chosen.everything);
        draw_memory(&screen, row->optimal);
    }
    write_limits(&screen, plan);
    return tare_buffer_finish(out, &screen.out);
}
