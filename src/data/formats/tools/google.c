#include "data/formats/tools/google.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/unit.h"
#include "data/formats/text.h"

/* The suffix by which `name` extends the first `length` characters of `base`, or NULL. */
static const char *suffix_after(const char *name, const char *base, size_t length)
{
    return name && strncmp(name, base, length) == 0 && name[length] == '_' ? name + length + 1
                                                                           : NULL;
}

/* CSV and old JSON mark an aggregate only by a suffix, which a benchmark's own name may have too.
 * But a mean is followed by its median or deviation, and further aggregates, the user's included,
 * follow those with the same count of iterations. */
static const char *unmarked_aggregate(const tare_google_reader *reader, const tare_google_row *row)
{
    const char *previous = reader->entry ? tare_point_get_info(reader->entry->point)->name : "";
    const char *suffix = suffix_after(row->name, previous, strlen(previous));

    if (suffix && reader->is_aggregate &&
        (tare_is_one_of(suffix, "median|stddev|cv") || row->iterations == reader->iterations))
        return suffix;
    if (!tare_ends_with(row->name, "_mean"))
        return NULL;

    size_t length = strlen(row->name) - strlen("_mean");
    const char *next = suffix_after(row->next_name, row->name, length);
    bool ends_file = !row->next_name && suffix == row->name + length + 1;
    bool is_followed = next && tare_is_one_of(next, "median|stddev");
    return is_followed || ends_file ? row->name + length + 1 : NULL;
}

/* The end of the row's name that says which aggregate it is, or NULL for a repetition. */
static const char *aggregate_of(const tare_google_reader *reader, const tare_google_row *row)
{
    if (!row->run_type)
        return unmarked_aggregate(reader, row);
    if (row->aggregate_name && *row->aggregate_name)
        return row->aggregate_name;
    if (strcmp(row->run_type, "aggregate") != 0)
        return NULL;
    return strrchr(row->name, '_') ? strrchr(row->name, '_') + 1 : "";
}

static tare_status find_entry(tare_google_reader *reader, const tare_google_row *row,
                              const char *aggregate)
{
    if (row->run_name || !aggregate)
        return tare_builder_entry(&reader->entry, reader->builder,
                                  row->run_name ? row->run_name : row->name, "benchmark");

    size_t length = strlen(row->name), suffix = strlen(aggregate) + 1;
    char *name = strndup(row->name, length > suffix ? length - suffix : length);
    tare_status status =
        name ? tare_builder_entry(&reader->entry, reader->builder, name, "benchmark")
             : tare_fail_memory();
    free(name);
    return status;
}

static bool is_complexity(const tare_google_row *row)
{
    return (tare_ends_with(row->name, "_BigO") || tare_ends_with(row->name, "_RMS")) &&
           !(row->iterations > 0) && row->outcome == TARE_OUTCOME_OK;
}

tare_status tare_google_begin_row(tare_google_reader *reader, const tare_google_row *row)
{
    reader->kind = TARE_GOOGLE_IGNORED;
    if (is_complexity(row))
        return TARE_OK;

    const char *aggregate = aggregate_of(reader, row);
    TARE_TRY(find_entry(reader, row, aggregate));
    reader->is_aggregate = aggregate;
    reader->iterations = row->iterations;
    reader->time_unit = row->time_unit ? row->time_unit : "ns"; /* all there was before 2016 */
    /* Versions that do not mark their aggregates may give the loop count as their iterations. */
    reader->repetitions = row->run_type ? tare_count_of(row->iterations) : 0;
    if (row->outcome != TARE_OUTCOME_OK)
        return tare_entry_end(reader->entry, row->outcome, row->message);

    if (!aggregate)
        reader->kind = TARE_GOOGLE_REPETITION;
    else if (tare_is_one_of(aggregate, "mean|stddev"))
        reader->kind = tare_is_one_of(aggregate, "mean") ? TARE_GOOGLE_MEAN : TARE_GOOGLE_STDDEV;
    if (reader->kind != TARE_GOOGLE_IGNORED &&
        strcmp(tare_unit_of(reader->time_unit).base, "s") != 0)
        return tare_fail(TARE_ERR_FORMAT, "the time_unit '%.20s' is not ns, us, ms or s",
                         reader->time_unit);
    return TARE_OK;
}

bool tare_google_wants(const tare_google_reader *reader, const char *key)
{
    return reader->kind != TARE_GOOGLE_IGNORED &&
           !tare_is_one_of(key, "|name|iterations|threads|repetitions|repetition_index|"
                                "family_index|per_family_instance_index|time_unit|label|"
                                "error_occurred|error_message");
}

static tare_metric_spec spec_of(const tare_google_reader *reader, const char *key)
{
    if (strcmp(key, "real_time") == 0)
        return TARE_TIME_IN(reader->time_unit);
    if (strcmp(key, "cpu_time") == 0)
        return (tare_metric_spec){key, reader->time_unit, TARE_DIRECTION_LOWER};
    if (strcmp(key, "bytes_per_second") == 0)
        return (tare_metric_spec){key, "B/s", TARE_DIRECTION_HIGHER};
    if (strcmp(key, "items_per_second") == 0)
        return (tare_metric_spec){key, "items/s", TARE_DIRECTION_HIGHER};
    return (tare_metric_spec){strcmp(key, "time") == 0 ? "time_counter" : key, "",
                              TARE_DIRECTION_INFO};
}

tare_status tare_google_add(tare_google_reader *reader, const char *key, double value)
{
    tare_metric_spec spec = spec_of(reader, key);
    tare_metric summary = TARE_METRIC_INIT;

    if (reader->kind == TARE_GOOGLE_REPETITION)
        return tare_builder_sample(reader->builder, reader->entry, spec, value);
    if (reader->entry->has_samples)
        return TARE_OK;
    summary.n = reader->repetitions;
    *(reader->kind == TARE_GOOGLE_MEAN ? &summary.value : &summary.stddev) = value;
    return tare_builder_summary(reader->builder, reader->entry, spec, &summary);
}

tare_status tare_google_warn(tare_run *run, bool is_debug_build, bool scales_frequency)
{
    if (is_debug_build)
        TARE_TRY(tare_run_add_warning(
            run, "Google Benchmark was built for debugging, which may add to the times."));
    if (scales_frequency)
        TARE_TRY(
            tare_run_add_warning(run, "CPU frequency scaling was on, so the times may be noisy."));
    return TARE_OK;
}
