/* The output of `go test -bench`: go.dev/design/14313-benchmark-format. */
#include <string.h>

#include "core/base/number.h"
#include "core/model/point.h"
#include "data/formats/format.h"
#include "data/formats/run_builder.h"
#include "data/formats/text.h"

enum {
    MOST_VARYING_KEYS = 32
};

#define SPACE " \t"

static const struct {
    const char *unit;
    tare_metric_spec spec;
} standard[] = {{"ns/op", {"time", "ns", TARE_DIRECTION_LOWER}},
                {"sec/op", {"time", "s", TARE_DIRECTION_LOWER}},
                {"MB/s", {"bytes_per_second", "MB/s", TARE_DIRECTION_HIGHER}},
                {"B/op", {"allocated_bytes", "B", TARE_DIRECTION_LOWER}},
                {"allocs/op", {"allocations", "", TARE_DIRECTION_LOWER}}};

typedef struct go_reader {
    tare_run_builder builder;
    tare_buffer line, name;  /* the name is that of a benchmark whose result is still to come */
    tare_map settings;       /* the "key: value" lines, as they stand */
    tare_map varying;        /* the keys that tell benchmarks apart */
    tare_map better;         /* from "Unit" lines */
    tare_entry *unexplained; /* has just failed, and the next line may say why */
    bool is_open, is_truncated, has_failed;
} go_reader;

static const char *next_field(const char *field)
{
    field += strcspn(field, SPACE "\n");
    return field + strspn(field, SPACE);
}

static bool ends_line(const char *text)
{
    return !*text || *text == '\n';
}

static bool is_name(const char *text)
{
    return tare_starts_with(text, "Benchmark") && !(text[9] >= 'a' && text[9] <= 'z');
}

static bool is_number(const char *field)
{
    char *end;

    if (ends_line(field))
        return false;
    tare_read_double(field, &end);
    return end > field && strchr(SPACE "\n", *end);
}

/* A loop count, then values, each with its unit. */
static bool is_result(const char *text)
{
    size_t digits = strspn(text, "0123456789");
    if (digits == 0 || !strchr(SPACE, text[digits]))
        return false;

    text = next_field(text);
    do {
        const char *unit = next_field(text);
        if (!is_number(text) || ends_line(unit) || (tare_is_digit(*unit) && is_number(unit)))
            return false;
        text = next_field(unit);
    } while (!ends_line(text));
    return true;
}

static bool recognise(const char *text)
{
    for (const char *line = text; *line; line = tare_next_line(line)) {
        line += strspn(line, SPACE);
        if ((is_name(line) && is_result(next_field(line))) || tare_starts_with(line, "goos: ") ||
            tare_starts_with(line, "--- FAIL: Benchmark"))
            return true;
    }
    return false;
}

/* Splits a "key: value" line. NULL if it is not one. */
static const char *split_setting(char *line)
{
    char *colon = line + strcspn(line, SPACE ":ABCDEFGHIJKLMNOPQRSTUVWXYZ");

    if (*line < 'a' || *line > 'z' || *colon != ':' || !strchr(SPACE, colon[1]))
        return NULL;
    *colon = '\0';
    return colon + 1 + strspn(colon + 1, SPACE);
}

static tare_status describe(tare_run_builder *builder, const char *key, const char *value)
{
    if (tare_is_one_of(key, "date|commit|branch"))
        return tare_builder_describe(builder, *key == 'd' ? value : NULL,
                                     *key == 'c' ? value : NULL, *key == 'b' ? value : NULL);
    if (tare_is_one_of(key, "cpu|goos|goarch")) {
        const char *fact = *key == 'c' ? "cpu" : key[2] == 'o' ? "os" : "architecture";
        const char *as_uname = tare_is_one_of(value, "amd64")   ? "x86_64"
                               : tare_is_one_of(value, "arm64") ? "aarch64"
                                                                : value;
        return tare_map_set(tare_run_environment(builder->run), fact, as_uname);
    }
    return strcmp(key, "pkg") ? tare_map_set(tare_run_metadata(builder->run), key, value) : TARE_OK;
}

/* A key that has one value throughout describes the Run. As a tag, it would keep the benchmarks
 * from matching those of another machine or commit. */
static tare_status scan_line(go_reader *state, char *line)
{
    const char *value = split_setting(line);

    if (tare_starts_with(line, "Unit ")) {
        const char *better = strstr(line, "better=");
        char *unit = (char *)next_field(line);
        unit[strcspn(unit, SPACE)] = '\0';
        return better ? tare_map_set(&state->better, unit, better + strlen("better=")) : TARE_OK;
    }
    if (!value || tare_is_one_of(line, "panic|signal"))
        return TARE_OK;

    const char *before = tare_map_get(&state->settings, line);
    if (!before) {
        TARE_TRY(describe(&state->builder, line, value));
        return tare_map_set(&state->settings, line, value);
    }
    if (strcmp(before, value) != 0 && strcmp(line, "date") != 0)
        TARE_TRY(tare_map_set(&state->varying, line, ""));
    if (tare_map_key_at(&state->varying, MOST_VARYING_KEYS))
        return tare_fail(TARE_ERR_FORMAT, "past the limit of %d keys that change",
                         MOST_VARYING_KEYS);
    return TARE_OK;
}

static tare_status find_entry(tare_entry **out, go_reader *state, const char *name)
{
    const char *key;

    for (size_t i = 0; (key = tare_map_key_at(&state->varying, i)); i++) {
        const char *value = tare_map_get(&state->settings, key);
        if (value && *value)
            TARE_TRY(tare_map_set(&state->builder.tags, key, value));
    }
    return tare_builder_entry(out, &state->builder, name, "benchmark");
}

static tare_metric_spec spec_of(const go_reader *state, const char *unit)
{
    const char *better = tare_map_get(&state->better, unit);
    tare_metric_spec spec = {unit, unit, TARE_DIRECTION_INFO};

    for (size_t i = 0; i < TARE_COUNT_OF(standard); i++) {
        if (strcmp(unit, standard[i].unit) == 0)
            spec = standard[i].spec;
        else if (strcmp(unit, standard[i].spec.name) == 0 && spec.name == unit)
            spec.name = "custom";
    }
    if (better && tare_starts_with(better, "higher"))
        spec.direction = TARE_DIRECTION_HIGHER;
    if (better && tare_starts_with(better, "lower"))
        spec.direction = TARE_DIRECTION_LOWER;
    return spec;
}

static tare_status read_result(go_reader *state, char *result)
{
    tare_entry *entry;
    TARE_TRY(find_entry(&entry, state, state->name.text));

    for (char *value = (char *)next_field(result), *unit; *value;) {
        double number = tare_read_double(value, NULL);
        unit = (char *)next_field(value);
        value = (char *)next_field(unit);
        unit[strcspn(unit, SPACE)] = '\0';
        TARE_TRY(tare_builder_sample(&state->builder, entry, spec_of(state, unit), number));
    }
    tare_buffer_rewind(&state->name);
    return TARE_OK;
}

/* "--- FAIL: BenchmarkName" or "--- SKIP: BenchmarkName". */
static tare_status read_outcome(go_reader *state, char *report)
{
    bool failed = tare_starts_with(report, "--- FAIL: ");
    char *name = (char *)next_field(next_field(report));
    tare_entry *entry;

    if ((!failed && !tare_starts_with(report, "--- SKIP: ")) || !is_name(name))
        return TARE_OK;
    name[strcspn(name, SPACE)] = '\0';
    TARE_TRY(find_entry(&entry, state, name));
    state->unexplained = entry;
    return tare_entry_end(entry, failed ? TARE_OUTCOME_FAILED : TARE_OUTCOME_SKIPPED, NULL);
}

/* A last line that has no end may still be whole, unless it stops partway through a unit. */
static bool stops_short(const go_reader *state, const char *line, const char *result)
{
    const char *unit = line + strlen(line);
    const tare_metric_def *def;

    while (unit > line && !strchr(SPACE, unit[-1]))
        unit--;
    if (!is_result(result))
        return is_name(line);
    for (size_t i = 0; i < TARE_COUNT_OF(standard); i++) {
        if (tare_starts_with(standard[i].unit, unit))
            return strcmp(standard[i].unit, unit) != 0;
    }
    for (size_t i = 0; (def = tare_run_metric_def_at(state->builder.run, i)); i++) {
        if (tare_starts_with(def->name, unit))
            return !tare_run_metric_def(state->builder.run, unit);
    }
    return false;
}

static tare_status read_line(go_reader *state, char *line, bool is_unfinished)
{
    tare_entry *explained = state->unexplained;

    state->unexplained = NULL;
    if (explained && strchr(SPACE, *line) && strstr(line, ".go:"))
        return tare_point_set_outcome(explained->point,
                                      tare_point_get_info(explained->point)->status,
                                      line + strspn(line, SPACE));

    const char *value = split_setting(line);
    if (value) {
        state->is_open |= strcmp(line, "goos") == 0;
        state->has_failed |= strcmp(line, "panic") == 0;
        return tare_map_set(&state->settings, line, value);
    }

    char *rest = line += strspn(line, SPACE);
    state->has_failed |= tare_starts_with(line, "FAIL");
    if (tare_is_one_of(line, "PASS|FAIL") || tare_starts_with(line, "ok ") ||
        tare_starts_with(line, "FAIL\t"))
        state->is_open = false;
    /* What a benchmark prints comes between its name and its result. */
    if (is_name(line)) {
        tare_buffer_rewind(&state->name);
        tare_buffer_add_bytes(&state->name, line, strcspn(line, SPACE));
        rest = (char *)next_field(line);
    }
    if (state->name.failed)
        return tare_fail_memory();
    state->is_truncated = is_unfinished && stops_short(state, line, rest);
    if (state->is_truncated)
        return TARE_OK;
    if (state->name.length > 0 && is_result(rest) && (rest != line || strstr(rest, "/op")))
        return read_result(state, rest);
    return read_outcome(state, rest);
}

static tare_status read_lines(go_reader *state, const char *text, bool is_first_pass)
{
    for (const char *line = text, *end; *line; line = end) {
        size_t length = strcspn(line, "\n");
        end = tare_next_line(line);
        while (length > 0 && strchr(SPACE, line[length - 1]))
            length--;
        tare_buffer_rewind(&state->line);
        tare_buffer_add_bytes(&state->line, line, length);
        if (state->line.failed)
            return tare_fail_memory();
        if (is_first_pass && length > 0)
            tare_digest_add(&state->builder.digest, line, length);
        TARE_TRY(is_first_pass ? scan_line(state, state->line.text)
                               : read_line(state, state->line.text, end[-1] != '\n'));
    }
    return TARE_OK;
}

static tare_status read_all(go_reader *state, tare_source *source)
{
    /* Text copied from a web page has no-break spaces. */
    for (char *at = source->text.text; *at; at++) {
        if (at[0] == '\xc2' && at[1] == '\xa0')
            at[0] = at[1] = ' ';
    }
    TARE_TRY(tare_builder_open(&state->builder, source, "go"));
    TARE_TRY(tare_map_set(&state->varying, "pkg", ""));
    TARE_TRY(read_lines(state, source->text.text, true));
    tare_map_clear(&state->settings);
    TARE_TRY(read_lines(state, source->text.text, false));

    tare_run *run = state->builder.run;
    if (tare_run_point_count(run) == 0)
        return tare_fail(TARE_ERR_FORMAT, "this output of `go test` holds no benchmark results%s",
                         state->is_truncated ? ": is it truncated?" : "");
    if (state->has_failed)
        TARE_TRY(tare_run_add_warning(run, "`go test` failed, so benchmarks may be missing."));
    if (state->is_truncated)
        TARE_TRY(tare_run_add_warning(run, TARE_TRUNCATED));
    else if (state->is_open && !state->has_failed)
        TARE_TRY(tare_run_add_warning(run, "No PASS ends the output, so it may be truncated."));
    return tare_builder_deliver(&state->builder);
}

static tare_status read_output(tare_source *source)
{
    go_reader state = {0};
    tare_status status = read_all(&state, source);

    tare_builder_close(&state.builder);
    tare_buffer_clear(&state.line);
    tare_buffer_clear(&state.name);
    tare_map_clear(&state.settings);
    tare_map_clear(&state.varying);
    tare_map_clear(&state.better);
    return status;
}

const tare_file_format tare_go_format = {"go", .recognise_text = recognise,
                                         .read_text = read_output};
