/* Builds a Run from another tool's rows, which may name a benchmark many times, in any order. */
#ifndef TARE_DATA_FORMATS_RUN_BUILDER_H
#define TARE_DATA_FORMATS_RUN_BUILDER_H

#include "core/model/digest.h"
#include "core/model/map.h"
#include "data/formats/source.h"

/* What a number measures. Values and `unit` are converted to base units. */
typedef struct tare_metric_spec {
    const char *name, *unit; /* with no unit, the metric is left undefined */
    tare_direction direction;
} tare_metric_spec;

#define TARE_TIME_IN(unit) ((tare_metric_spec){"time", unit, TARE_DIRECTION_LOWER})

/* One benchmark. */
typedef struct tare_entry {
    tare_point *point;
    tare_table metrics;
    tare_map notes; /* for the reader's own use */
    void *state;    /* likewise; freed with the entry */
    size_t copies;
    bool has_samples;
} tare_entry;

typedef struct tare_run_builder {
    tare_source *source;
    tare_run *run;
    tare_digest digest; /* of its content, which the reader adds */
    bool has_id, may_be_empty;
    tare_map tags; /* of the next entry; finding it empties them */
    tare_table entries;
    size_t metric_count;
    tare_buffer key;
} tare_run_builder;

/* A zeroed builder is closed. Close it even after a failure. `format` may be NULL for tare's own.
 */
tare_status tare_builder_open(tare_run_builder *builder, tare_source *source, const char *format);
void tare_builder_close(tare_run_builder *builder);
/* Turns what was gathered into the Points' metrics. */
tare_status tare_builder_finish(tare_run_builder *builder);
/* Finishes the Run, gives it to the source's sink, and closes the builder. */
tare_status tare_builder_deliver(tare_run_builder *builder);

/* Each argument may be NULL or empty, for unknown. A date that cannot be read is too. */
tare_status tare_builder_describe(tare_run_builder *builder, const char *date, const char *commit,
                                  const char *branch);
tare_status tare_builder_set_id(tare_run_builder *builder, const char *id);

/* The entry of this identity, which is made if it is new. */
tare_status tare_builder_entry(tare_entry **out, tare_run_builder *builder, const char *name,
                               const char *scenario);
/* The same where a repeated identity is another benchmark, and so is named "NAME #2". */
tare_status tare_builder_new_entry(tare_entry **out, tare_run_builder *builder, const char *name,
                                   const char *scenario);
/* NULL if there is no such entry. */
tare_entry *tare_builder_find(tare_run_builder *builder, const char *name, const char *scenario);

/* A sample that is not finite is left out, with a warning. */
tare_status tare_builder_sample(tare_run_builder *builder, tare_entry *entry, tare_metric_spec spec,
                                double value);
/* Sets the known fields of a summary, which counts only if the metric gets no samples. A second
 * value for one metric turns both into samples. */
tare_status tare_builder_summary(tare_run_builder *builder, tare_entry *entry,
                                 tare_metric_spec spec, const tare_metric *summary);
tare_status tare_builder_value(tare_run_builder *builder, tare_entry *entry, tare_metric_spec spec,
                               double value);

/* It then has no metrics. The first reason stays, and a failure outweighs a skip. */
tare_status tare_entry_end(tare_entry *entry, tare_outcome outcome, const char *reason);

/* As a count, or 0 if it is not one. */
size_t tare_count_of(double number);

#endif
