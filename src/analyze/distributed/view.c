/* The merged ranks of distributed jobs, and how the jobs scale. */
#include "render/view.h"
#include "core/base/number.h"

enum {
    MOST_JOBS = 20,
    MOST_DOTS = 64
};

static bool is_job(const tare_point *point)
{
    return *tare_point_tag(point, "ranks");
}

/* Who holds the job up, or which rank is missing. Nothing for one rank. */
static void add_straggler(tare_buffer *out, const tare_point *point)
{
    const tare_metric *time = tare_point_metric(point, "time");
    const char *reason = tare_point_get_info(point)->reason;
    double rank = tare_point_value(point, "straggler_rank"),
           share = tare_point_value(point, "straggler_share");
    tare_quantity excess =
        tare_format_quantity(tare_point_value(point, "straggler_excess_time"), "s");
    if (!reason && (!time || isnan(rank)))
        return;

    tare_add_label(out, point);
    if (reason)
        tare_buffer_printf(out, ": %s.", reason);
    else if (time->sample_count < 2)
        tare_buffer_printf(out,
                           ": rank %.0f took %s more than the others. One step cannot show whether "
                           "it always does.",
                           rank, excess.text);
    else if (tare_point_value(point, "straggler_persists") == 1)
        tare_buffer_printf(out,
                           ": rank %.0f is the straggler, the slowest in %.0f%% of %zu "
                           "steps and %s behind the rest.",
                           rank, 100 * share, time->sample_count, excess.text);
    else
        tare_buffer_printf(out,
                           ": no rank is shown to be a steady straggler. Rank %.0f is the slowest "
                           "most often, in %.0f%% of %zu steps.",
                           rank, 100 * share, time->sample_count);
}

static void add_row(tare_doc *doc, const tare_point *point)
{
    double imbalance = tare_point_value(point, "imbalance"),
           efficiency = tare_point_value(point, "scaling_efficiency");

    tare_doc_label(doc, point);
    if (tare_point_metric(point, "time"))
        tare_doc_quantity(doc, TARE_STRONG, tare_point_value(point, "time"), "s");
    else
        tare_doc_cell(doc, TARE_FAILED, "incomplete");
    tare_doc_quantity(doc, TARE_STRONG, tare_point_value(point, "items_per_second"), "items/s");
    tare_doc_number(doc, TARE_PLAIN, imbalance, "%.1f%%", 100 * imbalance);
    tare_doc_number(doc, TARE_PLAIN, efficiency, "%.1f%%", 100 * efficiency);
    tare_doc_quantity(doc, TARE_PLAIN,
                      fmax(tare_point_value(point, "peak_memory_bytes"),
                           tare_point_value(point, "peak_rss_bytes")),
                      "B");
}

static void draw_ranks(tare_doc *doc, const tare_point *point, const tare_metric *by_rank)
{
    tare_line line = {NULL, by_rank->samples, by_rank->sample_count};
    bool has_straggler = tare_point_value(point, "straggler_persists") == 1;

    tare_add_label(&doc->text, point);
    if (!tare_doc_chart(doc, (tare_scale){"Rank", "", TARE_SCALE_COUNT},
                        (tare_scale){"Its own part of a step", "s", TARE_SCALE_FROM_ZERO}, ""))
        return;
    if (line.count > MOST_DOTS)
        tare_doc_mark(doc, (tare_mark){TARE_LINE, TARE_ACCENT, .line = line}, "");
    for (size_t rank = 0; rank < line.count; rank++) {
        double x = (double)rank, y = line.y[rank];
        if (has_straggler && x == tare_point_value(point, "straggler_rank")) {
            tare_doc_mark(doc, (tare_mark){TARE_DOT, TARE_CONTRAST, x, y}, "rank");
            tare_doc_mark(doc, (tare_mark){TARE_LABEL, TARE_PLAIN, x, y}, "straggler");
        } else if (line.count <= MOST_DOTS) {
            tare_doc_mark(doc, (tare_mark){TARE_DOT, TARE_ACCENT, x, y}, "rank");
        }
    }
    tare_doc_end_chart(doc);
}

static void draw_efficiency(tare_doc *doc, const tare_run *run)
{
    tare_scale sizes = {"Ranks", "", TARE_SCALE_COUNT};
    const tare_point *point;

    for (size_t i = 0; (point = tare_run_point_at(run, i)); i++) {
        if (tare_point_metric(point, "scaling_efficiency"))
            tare_scale_include(&sizes, tare_read_double(tare_point_tag(point, "ranks"), NULL));
    }
    sizes.kind = sizes.low >= 1 && sizes.high > 32 * sizes.low ? TARE_SCALE_LOG : sizes.kind;
    if (!sizes.has_values ||
        !tare_doc_chart(doc, sizes, (tare_scale){"Throughput per rank", "%", TARE_SCALE_FROM_ZERO},
                        "Scaling efficiency, against the smallest job"))
        return;
    for (size_t i = 0; (point = tare_run_point_at(run, i)); i++)
        tare_doc_mark(doc,
                      (tare_mark){TARE_DOT, TARE_ACCENT,
                                  tare_read_double(tare_point_tag(point, "ranks"), NULL),
                                  100 * tare_point_value(point, "scaling_efficiency")},
                      "%s", tare_point_get_info(point)->name);
    tare_doc_end_chart(doc);
}

static void write_jobs(tare_doc *doc, const tare_content *content)
{
    const tare_run *run = content->run;
    bool is_in_headline = doc->medium == TARE_PAGE && tare_run_point_count(run) == 1;
    const tare_point *point;

    TARE_COLUMNS(doc, {"job"}, {"step", TARE_NUMBERS}, {"throughput", TARE_NUMBERS},
                 {"imbalance", TARE_NUMBERS}, {"efficiency", TARE_NUMBERS},
                 {"highest peak", TARE_NUMBERS});
    for (size_t i = 0; (point = tare_run_point_at(run, i)); i++) {
        if (is_job(point))
            add_row(doc, point);
    }
    tare_doc_end_table(doc);
    tare_doc_gap(doc);
    for (size_t i = 0; !is_in_headline && (point = tare_run_point_at(run, i)); i++) {
        if (is_job(point) && (i < MOST_JOBS || doc->medium != TARE_PAGE))
            add_straggler(&doc->text, point);
        tare_doc_line(doc, tare_point_get_info(point)->reason ? TARE_FAILED : TARE_PLAIN, "");
    }
    draw_efficiency(doc, run);
    for (size_t i = 0; (point = tare_run_point_at(run, i)); i++) {
        if (tare_point_metric(point, "rank_time"))
            draw_ranks(doc, point, tare_point_metric(point, "rank_time"));
    }
}

/* A missing rank comes first, and otherwise the largest job. */
static bool write_headline(tare_doc *doc, const tare_content *content)
{
    const tare_point *point, *chosen = NULL;

    for (size_t i = 0; (point = tare_run_point_at(content->run, i)); i++)
        chosen = chosen && tare_point_get_info(chosen)->reason ? chosen : point;
    if (chosen)
        add_straggler(&doc->text, chosen);
    if (doc->text.length == 0)
        return false;
    tare_doc_headline(doc, tare_point_get_info(chosen)->reason ? TARE_FAILED : TARE_PLAIN, "");
    return true;
}

const tare_view tare_job_view = {.title = "Ranks",
                                 .kind = "job",
                                 .write = write_jobs,
                                 .headline = write_headline,
                                 .covers = is_job};
