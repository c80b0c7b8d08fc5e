#include "measure/runner/speed_rank_view.h"

#include <stdlib.h>
#include <string.h>

#include "render/finding.h"
#include "render/view.h"

typedef struct ranked_side {
    const tare_point *point;
    double rank;
    tare_evidence change;
} ranked_side;

static int by_rank(const void *a, const void *b)
{
    const ranked_side *left = a, *right = b;

    if (left->rank != right->rank)
        return left->rank < right->rank ? -1 : 1;
    return (left->change.ratio > right->change.ratio) - (left->change.ratio < right->change.ratio);
}

/* The comparisons of time are in the order of their Points. */
static size_t list_ranked(ranked_side *out, const tare_run *run)
{
    const tare_comparison *next;
    const tare_point *point;
    size_t count = 0;

    for (size_t i = 0, at = 0; (point = tare_run_point_at(run, i)); i++) {
        ranked_side side = {point, tare_point_value(point, "speed_rank"), {1, NAN, NAN}};
        while ((next = tare_run_comparison_at(run, at)) && strcmp(next->metric, "time") != 0)
            at++;
        if (next && strcmp(next->name, tare_point_get_info(point)->name) == 0) {
            side.change = tare_comparison_evidence(next);
            at++;
        }
        if (side.rank > 0)
            out[count++] = side;
    }
    return count;
}

void tare_write_speed_ranks(tare_doc *doc, const tare_run *run)
{
    ranked_side *sides = calloc(tare_run_point_count(run) + 1, sizeof *sides);
    size_t count = sides ? list_ranked(sides, run) : 0;

    doc->out.failed |= !sides;
    if (count > 0) {
        qsort(sides, count, sizeof *sides, by_rank);
        TARE_COLUMNS(doc, {"rank", TARE_NUMBERS}, {"name"}, {"time", TARE_NUMBERS},
                     {"change", TARE_NUMBERS}, {"", TARE_RATIOS}, {"interval", TARE_WORDS});
        for (size_t i = 0; i < count; i++) {
            tare_doc_number(doc, TARE_STRONG, sides[i].rank, "%g", sides[i].rank);
            tare_doc_label(doc, sides[i].point);
            tare_doc_quantity(doc, TARE_PLAIN, tare_point_value(sides[i].point, "time"), "s");
            tare_doc_change(doc, TARE_PLAIN, sides[i].change);
        }
        tare_doc_end_table(doc);
    }
    free(sides);
}
