#include "data/formats/run_builder.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/array.h"
#include "core/base/unit.h"
#include "core/model/identity.h"
#include "core/model/kind.h"
#include "core/model/point.h"
#include "data/formats/date.h"
#include "data/formats/text.h"

/* A short row takes a kilobyte in memory, so limiting the file's size is not enough. */
enum {
    MOST_POINTS = 2000000,
    MOST_METRICS = 10000000,
    MOST_NAME_BYTES_PER_BYTE = 100
};

/* What is known so far of one metric of one benchmark. */
typedef struct pending_metric {
    tare_doubles samples;
    size_t unusable;
    tare_metric *summary;
} pending_metric;

static void free_pending(void *item)
{
    pending_metric *own = item;

    free(own->samples.values);
    free(own->summary);
    free(own);
}

static void free_entry(void *item)
{
    tare_entry *entry = item;

    tare_table_clear(&entry->metrics, free_pending);
    tare_map_clear(&entry->notes);
    free(entry->state);
    free(entry);
}

tare_status tare_builder_open(tare_run_builder *builder, tare_source *source, const char *format)
{
    *builder = (tare_run_builder){.source = source, .may_be_empty = !format};
    TARE_TRY(tare_run_new(&builder->run));
    TARE_TRY(tare_builder_describe(builder, source->modified.text, NULL, NULL));
    return format ? tare_map_set(tare_run_metadata(builder->run), "source_format", format)
                  : TARE_OK;
}

void tare_builder_close(tare_run_builder *builder)
{
    if (builder->source) {
        builder->source->open_points -= builder->entries.count;
        builder->source->open_metrics -= builder->metric_count;
    }
    tare_run_free(builder->run);
    tare_map_clear(&builder->tags);
    tare_table_clear(&builder->entries, free_entry);
    tare_buffer_clear(&builder->key);
    *builder = (tare_run_builder){0};
}

tare_status tare_builder_describe(tare_run_builder *builder, const char *date, const char *commit,
                                  const char *branch)
{
    tare_run_info info = *tare_run_get_info(builder->run);
    tare_timestamp stamp = tare_read_date(date ? date : "", TARE_MONTH_FIRST);

    info.timestamp = *stamp.text ? stamp.text : info.timestamp;
    info.commit = commit && *commit ? commit : info.commit;
    info.branch = branch && *branch ? branch : info.branch;
    return tare_run_set_info(builder->run, &info);
}

tare_status tare_builder_set_id(tare_run_builder *builder, const char *id)
{
    tare_run_info info = *tare_run_get_info(builder->run);

    info.id = id;
    builder->has_id = true;
    return tare_run_set_info(builder->run, &info);
}

/* A name that is written once, as in a heading, is handled again for every row under it. */
static tare_status count_name(tare_source *source, size_t length)
{
    source->name_bytes += length;
    if (source->name_bytes / MOST_NAME_BYTES_PER_BYTE <= source->text.length + (1 << 16))
        return TARE_OK;
    return tare_fail(TARE_ERR_FORMAT,
                     "its rows' names are past the limit of %d times the file's size",
                     MOST_NAME_BYTES_PER_BYTE);
}

tare_entry *tare_builder_find(tare_run_builder *builder, const char *name, const char *scenario)
{
    tare_buffer_rewind(&builder->key);
    tare_add_identity(&builder->key, name, scenario, &builder->tags);
    return builder->key.failed ? NULL : tare_table_get(&builder->entries, builder->key.text);
}

tare_status tare_builder_entry(tare_entry **out, tare_run_builder *builder, const char *name,
                               const char *scenario)
{
    *out = tare_builder_find(builder, name, scenario);
    TARE_TRY(tare_check_interrupt());
    TARE_TRY(count_name(builder->source, builder->key.length));
    if (*out) {
        tare_map_clear(&builder->tags);
        return TARE_OK;
    }
    if (builder->key.failed)
        return tare_fail_memory();
    if (builder->source->open_points == MOST_POINTS)
        return tare_fail(TARE_ERR_FORMAT, "past the limit of 2 million benchmarks");

    TARE_TRY(
        tare_table_put(&builder->entries, builder->key.text, calloc(1, sizeof **out), free_entry));
    *out = tare_table_at(&builder->entries, builder->entries.count - 1);
    builder->source->open_points++;
    TARE_TRY(tare_run_add_point(&(*out)->point, builder->run, name, scenario));
    *tare_point_tags((*out)->point) = builder->tags;
    builder->tags = (tare_map){0};
    return TARE_OK;
}

tare_status tare_builder_new_entry(tare_entry **out, tare_run_builder *builder, const char *name,
                                   const char *scenario)
{
    tare_entry *first = tare_builder_find(builder, name, scenario);
    if (!first)
        return tare_builder_entry(out, builder, name, scenario);

    tare_buffer unique = {0};
    do {
        tare_buffer_rewind(&unique);
        tare_buffer_printf(&unique, "%s #%zu", name, ++first->copies + 1);
    } while (!unique.failed && tare_builder_find(builder, unique.text, scenario));
    tare_status status = unique.failed ? tare_fail_memory()
                                       : tare_builder_entry(out, builder, unique.text, scenario);
    tare_buffer_clear(&unique);
    return status;
}

/* Defines the metric when it is first seen. `factor` converts its values to base units. */
static tare_status define(double *factor, tare_run *run, tare_metric_spec spec)
{
    *factor = 1;
    if (!spec.unit)
        return TARE_OK;

    const tare_metric_def *known = tare_run_metric_def(run, spec.name);
    if (known && strcmp(known->unit, spec.unit) == 0)
        return TARE_OK;

    tare_unit unit = tare_unit_of(spec.unit);
    *factor = unit.factor;
    if (known && strcmp(known->unit, unit.base) != 0)
        return tare_fail(TARE_ERR_FORMAT,
                         "%.60s is in '%.20s' here, but was in '%.20s': give them one kind of "
                         "unit, or different names",
                         spec.name, spec.unit, known->unit);

    tare_metric_def def = TARE_METRIC_DEF_INIT;
    def.name = spec.name;
    def.unit = unit.base;
    def.direction = spec.direction;
    def.priority = strcmp(spec.name, "time") == 0 ? TARE_PRIORITY_PRIMARY : def.priority;
    return known ? TARE_OK : tare_run_define_metric(run, &def);
}

static tare_status open_pending(pending_metric **out, tare_run_builder *builder, tare_entry *entry,
                                const char *name)
{
    TARE_TRY(count_name(builder->source, strlen(name)));
    *out = tare_table_get(&entry->metrics, name);
    if (*out)
        return TARE_OK;
    builder->metric_count++;
    if (++builder->source->open_metrics > MOST_METRICS)
        return tare_fail(TARE_ERR_FORMAT, "past the limit of 10 million metrics");
    TARE_TRY(tare_table_put(&entry->metrics, name, calloc(1, sizeof **out), free_pending));
    *out = tare_table_at(&entry->metrics, entry->metrics.count - 1);
    return TARE_OK;
}

static tare_status add_sample(pending_metric *own, double value)
{
    own->unusable += !isfinite(value);
    return isfinite(value) ? tare_doubles_push(&own->samples, value) : TARE_OK;
}

tare_status tare_builder_sample(tare_run_builder *builder, tare_entry *entry, tare_metric_spec spec,
                                double value)
{
    double factor;
    pending_metric *own;

    TARE_TRY(define(&factor, builder->run, spec));
    TARE_TRY(open_pending(&own, builder, entry, spec.name));
    entry->has_samples = true;
    return add_sample(own, value * factor);
}

tare_status tare_builder_summary(tare_run_builder *builder, tare_entry *entry,
                                 tare_metric_spec spec, const tare_metric *summary)
{
    double factor;
    pending_metric *own;
    TARE_TRY(define(&factor, builder->run, spec));
    TARE_TRY(open_pending(&own, builder, entry, spec.name));

    if (!own->summary) {
        own->summary = malloc(sizeof *own->summary);
        if (!own->summary)
            return tare_fail_memory();
        *own->summary = (tare_metric)TARE_METRIC_INIT;
    }

    tare_metric *kept = own->summary;
    if (isfinite(kept->value) && isfinite(summary->value)) {
        if (own->samples.count == 0)
            TARE_TRY(add_sample(own, kept->value));
        return add_sample(own, summary->value * factor);
    }
    /* fmin takes whichever is known. */
    kept->value = fmin(kept->value, summary->value * factor);
    kept->lower = fmin(kept->lower, summary->lower * factor);
    kept->upper = fmin(kept->upper, summary->upper * factor);
    kept->stddev = fmin(kept->stddev, summary->stddev * factor);
    kept->n = summary->n ? summary->n : kept->n;
    return TARE_OK;
}

tare_status tare_builder_value(tare_run_builder *builder, tare_entry *entry, tare_metric_spec spec,
                               double value)
{
    tare_metric summary = TARE_METRIC_INIT;

    summary.value = value;
    return tare_builder_summary(builder, entry, spec, &summary);
}

tare_status tare_entry_end(tare_entry *entry, tare_outcome outcome, const char *reason)
{
    tare_outcome before = tare_point_get_info(entry->point)->status;

    if (before == outcome || before == TARE_OUTCOME_FAILED)
        return TARE_OK;
    return tare_point_set_outcome(entry->point, outcome, reason && *reason ? reason : NULL);
}

size_t tare_count_of(double number)
{
    return number >= 1 && number <= 0x1p53 ? (size_t)number : 0;
}

static tare_status store_pending(tare_point *point, const char *name, const pending_metric *own)
{
    if (own->samples.count > 0) {
        if (own->unusable > 0)
            TARE_TRY(tare_point_warn(point,
                                     "Left out %zu of the samples of %.100s for not being "
                                     "numbers.",
                                     own->unusable, name));
        return tare_point_set_samples(point, name, own->samples.values, own->samples.count);
    }
    if (!own->summary || !isfinite(own->summary->value))
        return tare_map_set(tare_point_unavailable(point), name, "the file has no number for it");

    tare_metric metric = *own->summary;
    metric.name = name;
    /* Tools write 0 for the deviation of one sample, which does not mean that there is no noise. */
    metric.stddev = metric.n == 1 ? NAN : metric.stddev;
    return tare_point_set_metric(point, &metric);
}

static tare_status finish_entry(tare_entry *entry)
{
    const tare_table *metrics = &entry->metrics;

    if (tare_point_get_info(entry->point)->status != TARE_OUTCOME_OK)
        return TARE_OK;
    for (size_t i = 0; i < metrics->count; i++)
        TARE_TRY(store_pending(entry->point, metrics->entries[i].key, metrics->entries[i].item));
    tare_table_clear(&entry->metrics, free_pending);
    return TARE_OK;
}

tare_status tare_builder_finish(tare_run_builder *builder)
{
    for (size_t i = 0; i < builder->entries.count; i++)
        TARE_TRY(finish_entry(tare_table_at(&builder->entries, i)));
    return TARE_OK;
}

/* tare's own Runs may be empty. From another tool, that means it was taken for the wrong one. */
static tare_status require_results(const tare_run_builder *builder)
{
    const char *format = tare_map_get(tare_run_metadata(builder->run), "source_format");
    const tare_point *point;

    for (size_t i = 0; (point = tare_run_point_at(builder->run, i)); i++) {
        if (tare_point_metric_at(point, 0) || tare_point_get_info(point)->status != TARE_OUTCOME_OK)
            return TARE_OK;
    }
    if (builder->has_id || builder->may_be_empty)
        return TARE_OK;
    for (size_t i = 0; tare_run_warning_at(builder->run, i); i++) {
        if (strcmp(tare_run_warning_at(builder->run, i), TARE_TRUNCATED) == 0)
            return tare_fail(TARE_ERR_FORMAT, "it is truncated before its first result");
    }
    return tare_fail(TARE_ERR_FORMAT, "read as %s, it holds no results", format);
}

tare_status tare_builder_deliver(tare_run_builder *builder)
{
    tare_source *source = builder->source;

    TARE_TRY(tare_builder_finish(builder));
    TARE_TRY(require_results(builder));
    tare_run_infer_kind(builder->run);
    if (!builder->has_id) {
        tare_id id = tare_digest_id(builder->digest);
        TARE_TRY(tare_builder_set_id(builder, id.text));
    }

    tare_status status = source->sink(source->context, &builder->run);
    source->sink_failed = status != TARE_OK;
    tare_builder_close(builder);
    return status;
}
