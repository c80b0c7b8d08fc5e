/* One ranking: values in order, and which gaps between them are clear. */
#include <stdlib.h>

#include "analyze/rank/standings.h"

tare_ladder *tare_ladder_new(tare_ranking ranking)
{
    tare_ladder *ladder = calloc(1, sizeof *ladder);

    if (ladder)
        ladder->ranking = ranking;
    return ladder;
}

void tare_ladder_free(void *ladder)
{
    tare_ladder *self = ladder;

    if (!self)
        return;
    for (size_t i = 0; i < self->count; i++)
        free((char *)self->places[i].entry.reason);
    free(self->places);
    free(self);
}

const tare_rank_entry *tare_ranking_entry_at(const tare_ranking *ranking, size_t index)
{
    const tare_ladder *ladder = (const tare_ladder *)ranking;

    return ladder && index < ladder->count ? &ladder->places[index].entry : NULL;
}

static tare_status add_place(tare_ladder *ladder, const tare_contender *contender, double value,
                             tare_uncertainty noise)
{
    tare_rank_entry entry = {.label = contender->label,
                             .contender = contender->index,
                             .value = value,
                             .standard_error = noise.partial ? NAN : noise.error,
                             .ratio = NAN,
                             .behind = NAN,
                             .p_value = NAN};

    TARE_TRY(tare_reserve(&ladder->places, &ladder->capacity, ladder->count + 1,
                          sizeof *ladder->places));
    ladder->places[ladder->count] = (tare_ranking_row){entry, noise, ladder->count};
    ladder->count++;
    return TARE_OK;
}

tare_status tare_ladder_add_absent(tare_ladder *ladder, const tare_contender *contender,
                                   const char *reason, const char *detail)
{
    tare_buffer text = {0};
    char *copy;

    TARE_TRY(add_place(ladder, contender, NAN, (tare_uncertainty){.partial = true}));
    tare_buffer_printf(&text, "%s%s%s", reason, detail ? ": " : "", detail ? detail : "");
    TARE_TRY(tare_buffer_finish(&copy, &text));
    ladder->places[ladder->count - 1].entry.reason = copy;
    return TARE_OK;
}

tare_status tare_ladder_add(tare_ladder *ladder, const tare_contender *contender, double value,
                            tare_uncertainty noise)
{
    if (!isfinite(value))
        return tare_ladder_add_absent(ladder, contender, "unavailable", "the value overflows");
    TARE_TRY(add_place(ladder, contender, value, noise));
    ladder->ranked++;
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

/* The data chose which pairs are neighbours, so Bonferroni's bound has to cover every pair. A gap
 * that the known noise explains is a tie, however large the unknown noise is. */
static tare_gap judge_gap(double *p_value, const tare_ladder *ladder, const tare_ranking_row *a,
                          const tare_ranking_row *b, double confidence)
{
    tare_uncertainty noise = tare_uncertainty_apart(a->noise, b->noise);
    double pairs = fmax(1, (double)ladder->ranked * ((double)ladder->ranked - 1) / 2);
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

void tare_ladder_settle(tare_ladder *ladder, double confidence)
{
    tare_ranking_row *best = ladder->places;
    tare_gap *lead = &ladder->ranking.lead;
    double unused;

    if (ladder->ranked == 0)
        return;
    qsort(ladder->places, ladder->count, sizeof *ladder->places,
          ladder->ranking.direction == TARE_DIRECTION_HIGHER ? highest_first : lowest_first);
    best->entry.rank = 1;
    best->entry.to_best = TARE_GAP_TIE;
    measure_from_best(&best->entry, best->entry.value);
    *lead = ladder->ranked > 1 ? TARE_GAP_CLEAR : TARE_GAP_UNKNOWN;
    for (size_t i = 1; i < ladder->ranked; i++) {
        tare_ranking_row *place = &ladder->places[i], *above = place - 1;
        tare_rank_entry *entry = &place->entry;

        entry->rank = distance(above, place) == 0 ? above->entry.rank : i + 1;
        measure_from_best(entry, best->entry.value);
        entry->to_best = judge_gap(&entry->p_value, ladder, best, place, confidence);
        entry->to_previous = judge_gap(&unused, ladder, above, place, confidence);
        if (*lead != TARE_GAP_TIE && entry->to_best != TARE_GAP_CLEAR)
            *lead = entry->to_best;
    }
}
