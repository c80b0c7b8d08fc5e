#include "observe/monitor/sample_log.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/error.h"
#include "core/base/number.h"

void tare_chronicle_open(tare_chronicle *chronicle, size_t most_rows)
{
    *chronicle = (tare_chronicle){.most_rows = most_rows / 4 * 4, .stride = 2};
    for (size_t i = 0; i < TARE_RESOURCE_COUNT; i++) {
        tare_resource_stats *stats = &chronicle->tallies[i].stats;
        *stats = (tare_resource_stats)TARE_RESOURCE_STATS_INIT;
        tare_format(stats->unavailable, sizeof stats->unavailable, "no sample found it running");
    }
}

void tare_chronicle_close(tare_chronicle *chronicle)
{
    free(chronicle->rows);
}

/* Puts each resource's extremes among the rows into a pair, in the order that they came. `pair`
 * may overlap the rows. */
static void condense(tare_row pair[2], const tare_row *rows, size_t count)
{
    pair[1].time_s = rows[count - 1].time_s;
    pair[0].time_s = rows[0].time_s;
    for (size_t resource = 0; resource < TARE_RESOURCE_COUNT; resource++) {
        size_t low = 0, high = 0;
        for (size_t i = 1; i < count; i++) {
            double value = rows[i].values[resource];
            if (value < rows[low].values[resource] || isnan(rows[low].values[resource]))
                low = i;
            if (value > rows[high].values[resource] || isnan(rows[high].values[resource]))
                high = i;
        }
        double earlier = rows[low < high ? low : high].values[resource];
        pair[1].values[resource] = rows[low < high ? high : low].values[resource];
        pair[0].values[resource] = earlier;
    }
}

static tare_status make_room(tare_chronicle *chronicle)
{
    if (chronicle->count == chronicle->most_rows) {
        for (size_t i = 0; i < chronicle->count; i += 4)
            condense(&chronicle->rows[i / 2], &chronicle->rows[i], 4);
        chronicle->count /= 2;
        chronicle->stride *= 2;
    } else if (chronicle->count == chronicle->capacity) {
        size_t wanted = 2 * chronicle->capacity + 16;
        size_t capacity = wanted < chronicle->most_rows ? wanted : chronicle->most_rows;
        tare_row *rows = reallocarray(chronicle->rows, capacity, sizeof *rows);
        if (!rows)
            return tare_fail_memory();
        chronicle->rows = rows;
        chronicle->capacity = capacity;
    }
    return TARE_OK;
}

static tare_status add_row(tare_chronicle *chronicle, const tare_sample *sample)
{
    tare_row row = {.time_s = sample->time_s};

    memcpy(row.values, sample->values, sizeof row.values);
    if (chronicle->pending < 2) {
        TARE_TRY(make_room(chronicle));
        chronicle->rows[chronicle->count++] = row;
    } else {
        tare_row *pair = &chronicle->rows[chronicle->count - 2];
        condense(pair, (tare_row[]){pair[0], pair[1], row}, 3);
    }
    chronicle->pending = (chronicle->pending + 1) % chronicle->stride;
    return TARE_OK;
}

static void add_value(tare_tally *tally, double value, double weight, const char *reason)
{
    tare_resource_stats *stats = &tally->stats;

    stats->latest = value;
    if (isnan(value)) {
        const char *text = reason ? reason : "not asked for";
        tally->asked_for |= reason != NULL;
        if (strcmp(stats->unavailable, text) != 0)
            tare_format(stats->unavailable, sizeof stats->unavailable, "%s", text);
        return;
    }
    if (stats->count++ == 0)
        stats->first = value;
    stats->unavailable[0] = '\0';
    stats->min = fmin(stats->min, value);
    stats->max = fmax(stats->max, value);
    tally->weighted_sum += weight * value;
    tally->weight += weight;
}

static bool is_rate(size_t resource)
{
    return resource == TARE_RESOURCE_CPU ||
           (resource >= TARE_RESOURCE_READ && resource <= TARE_RESOURCE_MAJOR_FAULTS);
}

tare_status tare_chronicle_add(tare_chronicle *chronicle, const tare_sample *sample,
                               double rate_span_s)
{
    chronicle->samples++;
    for (size_t i = 0; i < TARE_RESOURCE_COUNT; i++)
        add_value(&chronicle->tallies[i], sample->values[i], is_rate(i) ? rate_span_s : 1,
                  sample->reasons[i]);
    return add_row(chronicle, sample);
}

tare_resource_stats tare_chronicle_stats(const tare_chronicle *chronicle, tare_resource resource)
{
    const tare_tally *tally = &chronicle->tallies[resource];
    tare_resource_stats stats = tally->stats;

    if (tally->weight > 0)
        stats.mean = tally->weighted_sum / tally->weight;
    return stats;
}
