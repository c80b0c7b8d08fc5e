#include "data/formats/tools/google.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/number.h"
#include "core/base/unit.h"
#include "data/formats/text.h"

/* Nothing keeps a program from giving one name to several benchmarks. This is what the rows of a
 * name have shown so far. */
typedef struct namesakes {
    size_t table, number, count;
    double iterations;
    bool has_aggregate;
} namesakes;

/* The suffix by which `name` extends the first `length` characters of `base`, or NULL. */
static const char *suffix_after(const char *name, const char *base, size_t length)
{
    return name && strncmp(name, base, length) == 0 && name[length] == '_' ? name + length + 1
                                                                           : NULL;
}

static const char *suffix_after_last(const tare_google_reader *reader, const tare_google_row *row)
{
    const char *last = reader->named ? tare_point_get_info(reader->named)->name : NULL;

    return last ? suffix_after(row->name, last, strlen(last)) : NULL;
}

/* CSV and old JSON mark an aggregate only by a suffix, which a benchmark's own name may have too.
 * But a mean is followed by its median or deviation, and further aggregates, the user's included,
 * follow those with the same count of iterations. */
static const char *unmarked_aggregate(const tare_google_reader *reader, const tare_google_row *row)
{
    const char *suffix = suffix_after_last(reader, row);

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

/* Which aggregate the row is: "" if nothing says which, and NULL for a repetition. */
static const char *aggregate_of(const tare_google_reader *reader, const tare_google_row *row)
{
    const char *last = strrchr(row->name, '_');

    if (!row->run_type)
        return unmarked_aggregate(reader, row);
    if (row->aggregate_name && *row->aggregate_name)
        return row->aggregate_name;
    if (strcmp(row->run_type, "aggregate") != 0)
        return NULL;
    if (last && tare_is_one_of(last + 1, "mean|median|stddev|cv"))
        return last + 1;
    last = suffix_after_last(reader, row);
    return last && reader->is_aggregate ? last : "";
}

/* Repetitions stand together, share a count of iterations, and lead to their mean. */
static bool leads_on(const tare_google_row *row)
{
    const char *suffix = suffix_after(row->next_name, row->name, strlen(row->name));

    return row->next_name &&
           (strcmp(row->next_name, row->name) == 0 || (suffix && strcmp(suffix, "mean") == 0));
}

static bool begins_another(const namesakes *seen, const tare_google_row *row, const char *aggregate)
{
    if (aggregate)
        return seen->has_aggregate && strcmp(aggregate, "mean") == 0;
    return seen->has_aggregate || row->is_first ||
           (!row->run_type && fabs(row->iterations - seen->iterations) > 0 && !leads_on(row));
}

/* Sets `seen->number`, from 1, to which benchmark of its name the row belongs to. */
static tare_status count_namesake(namesakes *seen, tare_entry *first,
                                  const tare_google_reader *reader, const tare_google_row *row,
                                  const char *aggregate)
{
    const char *known = row->instance ? tare_map_get(&first->notes, row->instance) : NULL;

    if (seen->table != reader->table)
        *seen = (namesakes){reader->table};
    if (known)
        seen->number = tare_count_of(tare_read_double(known, NULL));
    else if (row->instance || seen->count == 0 || begins_another(seen, row, aggregate))
        seen->number = ++seen->count;
    seen->iterations = row->iterations;
    seen->has_aggregate = aggregate;
    return row->instance ? tare_map_set_number(&first->notes, row->instance, (double)seen->number)
                         : TARE_OK;
}

static tare_status find_entry(tare_google_reader *reader, const tare_google_row *row,
                              const char *aggregate, tare_buffer *name)
{
    size_t length = strlen(row->name), cut = aggregate && *aggregate ? strlen(aggregate) + 1 : 0;
    tare_entry *first;

    cut = cut && cut < length && tare_ends_with(row->name, aggregate) &&
                  row->name[length - cut] == '_'
              ? cut
              : 0;
    tare_buffer_add_bytes(name, row->run_name ? row->run_name : row->name,
                          row->run_name ? strlen(row->run_name) : length - cut);
    TARE_TRY(name->failed ? tare_fail_memory()
                          : tare_builder_entry(&first, reader->builder, name->text, "benchmark"));
    first->state = first->state ? first->state : calloc(1, sizeof(namesakes));
    if (!first->state)
        return tare_fail_memory();

    namesakes *seen = first->state, before = *seen;
    TARE_TRY(count_namesake(seen, first, reader, row, aggregate));
    reader->named = first->point;
    if (seen->number > 1)
        tare_buffer_printf(name, " #%zu", seen->number);
    TARE_TRY(name->failed
                 ? tare_fail_memory()
                 : tare_builder_entry(&reader->entry, reader->builder, name->text, "benchmark"));
    if (row->run_type || aggregate || before.table != seen->table ||
        before.number != seen->number || leads_on(row) || row->outcome != TARE_OUTCOME_OK ||
        tare_point_warning_at(reader->entry->point, 0))
        return TARE_OK;
    return tare_point_add_warning(
        reader->entry->point,
        "Rows of this name were taken for repetitions, though no mean follows "
        "them. If they are different benchmarks, give them different names.");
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
    tare_buffer name = {0};
    tare_status status = find_entry(reader, row, aggregate, &name);
    tare_buffer_clear(&name);
    TARE_TRY(status);
    reader->is_aggregate = aggregate;
    reader->iterations = row->iterations;
    reader->time_unit = row->time_unit ? row->time_unit : "ns"; /* all there was before 2016 */
    /* Versions that do not mark their aggregates may give the loop count as their iterations. */
    reader->repetitions = row->run_type ? tare_count_of(row->iterations) : 0;
    if (row->outcome != TARE_OUTCOME_OK)
        return tare_entry_end(reader->entry, row->outcome, row->message);

    if (!aggregate)
        reader->kind = TARE_GOOGLE_REPETITION;
    else if (tare_is_one_of(aggregate, "|mean|stddev"))
        reader->kind = tare_is_one_of(aggregate, "stddev") ? TARE_GOOGLE_STDDEV : TARE_GOOGLE_MEAN;
    else /* in case it is all that there is */
        TARE_TRY(tare_builder_value(reader->builder, reader->entry, TARE_TIME_IN("s"), NAN));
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

tare_status tare_google_read_context(tare_run_builder *builder, const char *text,
                                     const char *header)
{
    size_t length = (size_t)(header - text);
    const char *cpus = memmem(text, length, "Run on (", strlen("Run on ("));

    for (const char *line = text; line < header; line = tare_next_line(line)) {
        char date[48];
        tare_format(date, sizeof date, "%.*s", (int)strcspn(line, ",;\t\n"), line);
        TARE_TRY(tare_builder_describe(builder, strchr(date, ':') ? date : NULL, NULL, NULL));
    }

    size_t cpu_count = cpus ? tare_count_of(tare_read_double(cpus + strlen("Run on ("), NULL)) : 0;
    if (cpu_count > 0)
        TARE_TRY(tare_map_set_number(tare_run_environment(builder->run), "cpu_count",
                                     (double)cpu_count));
    return tare_google_warn(builder->run, memmem(text, length, "as DEBUG", strlen("as DEBUG")),
                            memmem(text, length, "CPU scaling is", strlen("CPU scaling is")));
}
