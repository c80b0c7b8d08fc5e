/* The output of `cargo bench`, from Rust's own harness and from Criterion. */
#include <string.h>

#include "core/base/number.h"
#include "core/base/unit.h"
#include "data/formats/format.h"
#include "data/formats/text.h"

static const char bench_mark[] = " ... bench:", time_mark[] = "time:   [";

typedef struct cargo_reader {
    tare_run_builder builder;
    tare_buffer line, previous; /* Criterion puts a long name on a line of its own */
} cargo_reader;

static bool recognise(const char *text)
{
    const char *bench = strstr(text, bench_mark);

    return (bench && strstr(bench, " ns/iter")) || strstr(text, time_mark);
}

/* With commas between the thousands. NaN if there is none. */
static double take_number(char **at)
{
    char digits[64];
    size_t length = 0;

    for (*at += strspn(*at, " "); **at && strchr("0123456789,.", **at); ++*at) {
        if (**at != ',' && length < sizeof digits - 1)
            digits[length++] = **at;
    }
    digits[length] = '\0';
    return length ? tare_read_double(digits, NULL) : NAN;
}

/* "test NAME ... bench: 1,234.5 ns/iter (+/- 56) = 789 MB/s". The +/- is a range in one harness and
 * a deviation in the other, so it is left out. */
static tare_status read_bench(tare_run_builder *builder, const char *name, char *result)
{
    double time = take_number(&result);
    char *rate = strchr(result, '=');
    tare_entry *entry;
    if (isnan(time) || !tare_starts_with(result, " ns/iter"))
        return tare_fail(TARE_ERR_FORMAT, "the result of '%.100s' is not a time in ns/iter", name);

    TARE_TRY(tare_builder_new_entry(&entry, builder, name, "benchmark"));
    TARE_TRY(tare_builder_value(builder, entry, TARE_TIME_IN("ns"), time));
    if (!rate || !tare_ends_with(rate++, " MB/s"))
        return TARE_OK;
    return tare_builder_value(builder, entry,
                              (tare_metric_spec){"bytes_per_second", "MB/s", TARE_DIRECTION_HIGHER},
                              take_number(&rate));
}

static tare_status read_test(tare_run_builder *builder, char *name)
{
    char *mark = strstr(name, bench_mark), *end = mark ? mark : strstr(name, " ... FAILED");
    tare_entry *entry;
    if (!end)
        return TARE_OK;

    while (end > name && end[-1] == ' ')
        end--;
    *end = '\0';
    if (mark)
        return read_bench(builder, name, mark + strlen(bench_mark));
    TARE_TRY(tare_builder_new_entry(&entry, builder, name, "benchmark"));
    return tare_entry_end(entry, TARE_OUTCOME_FAILED, "it panicked");
}

static double take_seconds(char **at)
{
    double number = take_number(at);

    *at += strspn(*at, " ");
    size_t length = strcspn(*at, " ]");
    char unit[8];
    tare_format(unit, sizeof unit, "%.*s", (int)length, *at);
    *at += length;
    return number * tare_unit_ratio(unit, "s");
}

/* "NAME time:   [26.0 µs 26.2 µs 26.5 µs]": the bounds and, between them, the estimate. */
static tare_status read_estimate(cargo_reader *reader, char *mark)
{
    char *rest = mark + strlen(time_mark), *name = reader->line.text;
    tare_metric summary = TARE_METRIC_INIT;
    tare_entry *entry;
    if (strchr(rest, '%'))
        return TARE_OK; /* the change since its last run */

    while (mark > name && mark[-1] == ' ')
        mark--;
    *mark = '\0';
    name = *name ? name : reader->previous.text;
    summary.lower = take_seconds(&rest);
    summary.value = take_seconds(&rest);
    summary.upper = take_seconds(&rest);
    if (!*name || isnan(summary.lower + summary.value + summary.upper) || *rest != ']')
        return tare_fail(TARE_ERR_FORMAT, "the result of '%.100s' is not a name and three times",
                         name);
    TARE_TRY(tare_builder_new_entry(&entry, &reader->builder, name, "benchmark"));
    return tare_builder_summary(&reader->builder, entry, TARE_TIME_IN("s"), &summary);
}

static tare_status read_line(cargo_reader *reader, const char *line)
{
    size_t length = strcspn(line, "\n");
    tare_buffer earlier = reader->previous;

    reader->previous = reader->line;
    reader->line = earlier;
    tare_buffer_rewind(&reader->line);
    tare_buffer_add(&reader->previous, "");
    while (length > 0 && strchr(" \t", line[length - 1]))
        length--;
    tare_buffer_add_bytes(&reader->line, line, length);
    if (reader->line.failed || reader->previous.failed)
        return tare_fail_memory();
    if (length > 0)
        tare_digest_add(&reader->builder.digest, line, length);

    char *text = reader->line.text, *mark = strstr(text, time_mark);
    if (mark)
        return read_estimate(reader, mark);
    return tare_starts_with(text, "test ") ? read_test(&reader->builder, text + strlen("test "))
                                           : TARE_OK;
}

static tare_status read_lines(cargo_reader *reader, tare_source *source)
{
    size_t number = 1;
    TARE_TRY(tare_builder_open(&reader->builder, source, "cargo"));

    for (const char *line = source->text.text; *line; line = tare_next_line(line))
        TARE_TRY(tare_source_locate_line(source, number++, read_line(reader, line)));
    return tare_builder_deliver(&reader->builder);
}

static tare_status read_output(tare_source *source)
{
    cargo_reader reader = {0};
    tare_status status = read_lines(&reader, source);

    tare_builder_close(&reader.builder);
    tare_buffer_clear(&reader.line);
    tare_buffer_clear(&reader.previous);
    return status;
}

const tare_file_format tare_cargo_format = {"cargo", .recognise_text = recognise,
                                            .read_text = read_output};
