#include "observe/monitor/sample_log.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/error.h"
#include "core/base/number.h"

void tare_sample_log_open(tare_sample_log *log, size_t most_rows)
{
    *log = (tare_sample_log){.most_rows = most_rows / 4 * 4, .stride = 2};
    for (size_t i = 0; i < TARE_RESOURCE_COUNT; i++) {
        tare_resource_stats *stats = &log->running[i].stats;
        *stats = (tare_resource_stats)TARE_RESOURCE_STATS_INIT;
        tare_format(stats->unavailable, sizeof stats->unavailable, "no sample found it running");
    }
}

void tare_sample_log_close(tare_sample_log *log)
{
    free(log->rows);
}

/* Puts each resource's extremes among the rows into a pair, in the order that they came. `pair`
 * may overlap the rows. */
static void condense(tare_sample_row pair[2], const tare_sample_row *rows, size_t count)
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

static tare_status make_room(tare_sample_log *log)
{
    if (log->count == log->most_rows) {
        for (size_t i = 0; i < log->count; i += 4)
            condense(&log->rows[i / 2], &log->rows[i], 4);
        log->count /= 2;
        log->stride *= 2;
    } else if (log->count == log->capacity) {
        size_t wanted = 2 * log->capacity + 16;
        size_t capacity = wanted < log->most_rows ? wanted : log->most_rows;
        tare_sample_row *rows = reallocarray(log->rows, capacity, sizeof *rows);
        if (!rows)
            return tare_fail_memory();
        log->rows = rows;
        log->capacity = capacity;
    }
    return TARE_OK;
}

static tare_status add_row(tare_sample_log *log, const tare_sample *sample)
{
    tare_sample_row row = {.time_s = sample->time_s};

    memcpy(row.values, sample->values, sizeof row.values);
    if (log->pending < 2) {
        TARE_TRY(make_room(log));
        log->rows[log->count++] = row;
    } else {
        tare_sample_row *pair = &log->rows[log->count - 2];
        condense(pair, (tare_sample_row[]){pair[0], pair[1], row}, 3);
    }
    log->pending = (log->pending + 1) % log->stride;
    return TARE_OK;
}

static void add_value(tare_running_stats *running, double value, double weight, const char *reason)
{
    tare_resource_stats *stats = &running->stats;

    stats->latest = value;
    if (isnan(value)) {
        const char *text = reason ? reason : "not asked for";
        running->asked_for |= reason != NULL;
        if (strcmp(stats->unavailable, text) != 0)
            tare_format(stats->unavailable, sizeof stats->unavailable, "%s", text);
        return;
    }
    if (stats->count++ == 0)
        stats->first = value;
    stats->unavailable[0] = '\0';
    stats->min = fmin(stats->min, value);
    stats->max = fmax(stats->max, value);
    running->weighted_sum += weight * value;
    running->weight += weight;
}

static bool is_rate(size_t resource)
{
    return resource == TARE_RESOURCE_CPU ||
           (resource >= TARE_RESOURCE_READ && resource <= TARE_RESOURCE_MAJOR_FAULTS);
}

tare_status tare_sample_log_add(tare_sample_log *log, const tare_sample *sample, double rate_span_s)
{
    log->samples++;
    for (size_t i = 0; i < TARE_RESOURCE_COUNT; i++)
        add_value(&log->running[i], sample->values[i], is_rate(i) ? rate_span_s : 1,
                  sample->reasons[i]);
    return add_row(log, sample);
}

tare_resource_stats tare_sample_log_stats(const tare_sample_log *log, tare_resource resource)
{
    const tare_running_stats *running = &log->running[resource];
    tare_resource_stats stats = running->stats;

    if (running->weight > 0)
        stats.mean = running->weighted_sum / running->weight;
    return stats;
}
