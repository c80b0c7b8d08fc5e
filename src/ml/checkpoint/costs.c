#include "ml/checkpoint/costs.h"

#include <stdlib.h>
#include <string.h>

enum {
    CHUNK = 32, /* slots that are ruled out together, or else tried together */
    BAND = 8,
    SPARE_SLOTS = 4 /* above the room, for sizes that were rounded up */
};

/* Infinite below `first`, and zero from `end`, where everything can be stored. Between them it
 * never rises. The values of the table's slots are followed by a chunk of zeros. */
struct tare_cost_row {
    size_t first, end;
    const double *values; /* from `first` */
};

/* One layer, or several taken as one. Sizes are in slots. */
typedef struct layer_group {
    double forward_s;
    size_t output, recorded;
    size_t store_all_need, least_need;
    double squeezed_s; /* what it recomputes at the least need */
} layer_group;

static size_t to_slots(const tare_costs *costs, uint64_t bytes)
{
    return (size_t)((bytes + costs->slot_bytes / 2) / costs->slot_bytes);
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static tare_cost_row *row_of(const tare_costs *costs, size_t first, size_t last)
{
    return &costs->rows[last * (last + 1) / 2 + first];
}

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
    while (b) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

static void choose_slots(tare_costs *costs, uint64_t room, size_t slots)
{
    const tare_link *at = costs->links->at;
    uint64_t divisor = at[costs->first - 1].output;

    for (size_t i = costs->first; i <= costs->last; i++)
        divisor = common_divisor(common_divisor(divisor, at[i].output), at[i].tape);
    divisor = tare_larger(divisor, 1);
    costs->is_rounded = room / divisor > slots;
    costs->slot_bytes = costs->is_rounded ? (room + slots - 1) / slots : divisor;
    costs->slot_count = (size_t)(room / costs->slot_bytes) + 1 + SPARE_SLOTS;
}

/* Hundreds of layers may be recorded in a row, so it is their running sum that is rounded. */
static void describe_groups(layer_group *groups, const tare_costs *costs)
{
    const tare_links *links = costs->links;
    uint64_t recorded = 0;

    for (size_t first = costs->first; first <= costs->last; first += costs->group_size, groups++) {
        size_t last = smaller(first + costs->group_size - 1, costs->last);
        size_t slots_before = to_slots(costs, recorded);
        for (size_t i = first; i <= last; i++) {
            groups->squeezed_s += groups->forward_s;
            groups->forward_s += links->at[i].forward_s;
            recorded += links->at[i].output + links->at[i].tape;
        }
        groups->output = to_slots(costs, links->at[last].output);
        groups->recorded = to_slots(costs, recorded) - slots_before;
        groups->store_all_need = to_slots(costs, tare_store_all_need(links, first, last));
        groups->least_need = to_slots(costs, tare_least_need(links, first, last));
    }
}

/* A chunk of values, from a slot that is not below the row's first. */
static const double *values_from(const tare_cost_row *row, size_t slot)
{
    static const double zeros[CHUNK];

    return slot < row->end ? row->values + (slot - row->first) : zeros;
}

static void lower_chunk(double *restrict best, double forward_s, const double *restrict later,
                        const double *restrict earlier)
{
    for (size_t i = 0; i < CHUNK; i++) {
        double cost = forward_s + later[i] + earlier[i];
        best[i] = cost < best[i] ? cost : best[i];
    }
}

/* Runs the earlier part, keeps its output, finishes the later part, and does the earlier again.
 * Rows never rise, so one comparison shows that most chunks have nothing to offer. */
static void try_keeping(double *best, size_t end, double forward_s, size_t kept,
                        const tare_cost_row *earlier, const tare_cost_row *later)
{
    size_t slot = tare_larger(earlier->first, later->first + kept);

    for (; slot < end && forward_s < best[slot]; slot += CHUNK) {
        const double *after = values_from(later, slot - kept), *again = values_from(earlier, slot);
        if (forward_s + after[CHUNK - 1] + again[CHUNK - 1] < best[slot])
            lower_chunk(best + slot, forward_s, after, again);
    }
}

static void find_best(double *best, size_t end, const tare_costs *costs, const layer_group *groups,
                      size_t first, size_t last)
{
    const layer_group *head = &groups[first];

    for (size_t slot = 0; slot < end + CHUNK; slot++)
        best[slot] = first == last && slot >= head->least_need ? head->squeezed_s : INFINITY;
    if (first == last)
        return;

    const tare_cost_row *rest = row_of(costs, first + 1, last);
    size_t least = tare_larger(head->store_all_need, rest->first + head->recorded);
    for (size_t slot = least; slot < end; slot++)
        best[slot] = *values_from(rest, slot - head->recorded);

    double forward_s = 0;
    for (size_t cut = first; cut < last; cut++) {
        forward_s += groups[cut].forward_s;
        try_keeping(best, end, forward_s, groups[cut].output, row_of(costs, first, cut),
                    row_of(costs, cut + 1, last));
    }
}

/* Returns where the next row's values go. */
static double *fill_row(double *values, double *best, tare_costs *costs, const layer_group *groups,
                        size_t first, size_t last)
{
    const layer_group *head = &groups[first];
    size_t store_all_need =
        tare_larger(head->store_all_need,
                    first < last ? head->recorded + row_of(costs, first + 1, last)->end : 0);
    size_t begin = 0, end = smaller(store_all_need, costs->slot_count);

    find_best(best, end, costs, groups, first, last);
    while (begin < end && isinf(best[begin]))
        begin++;
    *row_of(costs, first, last) = (tare_cost_row){begin, store_all_need, values};
    memcpy(values, best + begin, (end - begin) * sizeof *values);
    return values + (end - begin) + CHUNK;
}

/* Spans that share their first layer read the same rows, so a band of them is filled together. */
static tare_status fill_rows(tare_costs *costs, const layer_group *groups, double *best)
{
    double *next = costs->values;

    for (size_t band = 0; band < costs->group_count; band += BAND) {
        size_t band_end = smaller(band + BAND, costs->group_count);
        for (size_t first = band_end; first-- > 0;) {
            TARE_TRY(tare_check_interrupt());
            for (size_t last = tare_larger(first, band); last < band_end; last++)
                next = fill_row(next, best, costs, groups, first, last);
        }
    }
    return TARE_OK;
}

tare_status tare_costs_fill(tare_costs *costs, uint64_t room, size_t slots)
{
    choose_slots(costs, room, slots);
    costs->group_count = (costs->last - costs->first) / costs->group_size + 1;

    size_t row_count = costs->group_count * (costs->group_count + 1) / 2;
    layer_group *groups = calloc(costs->group_count, sizeof *groups);
    double *best = calloc(costs->slot_count + CHUNK, sizeof *best);
    costs->rows = calloc(row_count, sizeof *costs->rows);
    costs->values = calloc(row_count * (costs->slot_count + CHUNK), sizeof *costs->values);
    tare_status status =
        groups && best && costs->rows && costs->values ? TARE_OK : tare_fail_memory();
    if (status == TARE_OK) {
        describe_groups(groups, costs);
        status = fill_rows(costs, groups, best);
    }
    free(groups);
    free(best);
    return status;
}

void tare_costs_clear(tare_costs *costs)
{
    free(costs->rows);
    free(costs->values);
}

double tare_cost_of(const tare_costs *costs, size_t first, size_t last, uint64_t room, int shift)
{
    const tare_cost_row *row = row_of(costs, (first - costs->first) / costs->group_size,
                                      (last - costs->first) / costs->group_size);
    long wanted = (long)(room / costs->slot_bytes) + shift;
    size_t slot = smaller(wanted > 0 ? (size_t)wanted : 0, costs->slot_count - 1);

    if (row->first >= costs->slot_count)
        return INFINITY;
    return *values_from(row, tare_larger(slot, row->first));
}
