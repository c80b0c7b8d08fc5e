/* One ranking: values in order, and which gaps between them are clear. */
#include <stdlib.h>

#include "analyze/rank/standings.h"

tare_ranking_table *tare_ranking_new(tare_ranking ranking)
{
    tare_ranking_table *table = calloc(1, sizeof *table);

    if (table)
        table->ranking = ranking;
    return table;
}

void tare_ranking_free(void *table)
{
    tare_ranking_table *self = table;

    if (!self)
        return;
    for (size_t i = 0; i < self->count; i++)
        free((char *)self->rows[i].entry.reason);
    free(self->rows);
    free(self);
}

const tare_rank_entry *tare_ranking_entry_at(const tare_ranking *ranking, size_t index)
{
    const tare_ranking_table *table = (const tare_ranking_table *)ranking;

    return table && index < table->count ? &table->rows[index].entry : NULL;
}

static tare_status add_place(tare_ranking_table *table, const tare_contender *contender,
                             double value, tare_uncertainty noise)
{
    tare_rank_entry entry = {.label = contender->label,
                             .contender = contender->index,
                             .value = value,
                             .standard_error = noise.partial ? NAN : noise.error,
                             .ratio = NAN,
                             .behind = NAN,
                             .p_value = NAN};

    TARE_TRY(tare_reserve(&table->rows, &table->capacity, table->count + 1, sizeof *table->rows));
    table->rows[table->count] = (tare_ranking_row){entry, noise, table->count};
    table->count++;
    return TARE_OK;
}

tare_status tare_ranking_add_absent(tare_ranking_table *table, const tare_contender *contender,
                                    const char *reason, const char *detail)
{
    tare_buffer text = {0};
    char *copy;

    TARE_TRY(add_place(table, contender, NAN, (tare_uncertainty){.partial = true}));
    tare_buffer_printf(&text, "%s%s%s", reason, detail ? ": " : "", detail ? detail : "");
    TARE_TRY(tare_buffer_finish(&copy, &text));
    table->rows[table->count - 1].entry.reason = copy;
    return TARE_OK;
}

tare_status tare_ranking_add(tare_ranking_table *table, const tare_contender *contender,
                             double value, tare_uncertainty noise)
{
    if (!isfinite(value))
        return tare_ranking_add_absent(table, contender, "unavailable", "the value overflows");
    TARE_TRY(add_place(table, contender, value, noise));
    table->ranked++;
    return TARE_OK;
}

static int compare_places(const tare_ranking_row *a, const tare_ranking_row *b, int sign)
{
    double x = a->entry.value, y = b->entry.value;
    int order = isnan(x) || isnan(y) ? !isnan(y) - !isnan(x) : sign * ((x > y) - (x < y));

    return order ? order : (a->arrival > b->arrival) - (a->arrival < b->arrival);
}

static int lowest_first(const void *a, const void *b)
{
    return compare_places(a, b, 1);
}

static int highest_first(const void *a, const void *b)
{
    return compare_places(a, b, -1);
}

/* Converting a unit or summing in another order can move a value's last bits. */
static double distance(const tare_ranking_row *a, const tare_ranking_row *b)
{
    double gap = fabs(a->entry.value - b->entry.value);

    return gap <= 0x1p-51 * fabs(a->entry.value) ? 0 : gap;
}

/* Neighbours are chosen by the data, so the Bonferroni correction covers every pair. A gap that the
 * known noise explains is a tie, however large the unknown noise is. */
static tare_gap judge_gap(double *p_value, const tare_ranking_table *table,
                          const tare_ranking_row *a, const tare_ranking_row *b, double confidence)
{
    tare_uncertainty noise = tare_uncertainty_apart(a->noise, b->noise);
    double pairs = fmax(1, (double)table->ranked * ((double)table->ranked - 1) / 2);
    double chance = fmin(1, pairs * tare_chance_of_difference(distance(a, b), noise));

    *p_value = noise.partial ? NAN : chance;
    if (chance >= 1 - confidence)
        return TARE_GAP_TIE;
    return noise.partial ? TARE_GAP_UNKNOWN : TARE_GAP_CLEAR;
}

static void measure_from_best(tare_rank_entry *entry, double best)
{
    double low = fmin(entry->value, best), high = fmax(entry->value, best);

    entry->behind = entry->rank == 1 ? 0 : (high - low) / fabs(best);
    entry->ratio = entry->rank == 1 ? 1 : low < 0 ? NAN : high / fabs(low);
}

void tare_ranking_sort(tare_ranking_table *table, double confidence)
{
    tare_ranking_row *best = table->rows;
    tare_gap *lead = &table->ranking.lead;
    double unused;

    if (table->ranked == 0)
        return;
    qsort(table->rows, table->count, sizeof *table->rows,
          table->ranking.direction == TARE_DIRECTION_HIGHER ? highest_first : lowest_first);
    best->entry.rank = 1;
    best->entry.to_best = TARE_GAP_TIE;
    measure_from_best(&best->entry, best->entry.value);
    *lead = table->ranked > 1 ? TARE_GAP_CLEAR : TARE_GAP_UNKNOWN;
    for (size_t i = 1; i < table->ranked; i++) {
        tare_ranking_row *row = &table->rows[i], *above = row - 1;
        tare_rank_entry *entry = &row->entry;

        entry->rank = distance(above, row) == 0 ? above->entry.rank : i + 1;
        measure_from_best(entry, best->entry.value);
        entry->to_best = judge_gap(&entry->p_value, table, best, row, confidence);
        entry->to_previous = judge_gap(&unused, table, above, row, confidence);
        if (*lead != TARE_GAP_TIE && entry->to_best != TARE_GAP_CLEAR)
            *lead = entry->to_best;
    }
}
