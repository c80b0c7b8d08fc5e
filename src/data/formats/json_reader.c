/* Reads a file of JSON values: one, or several on lines or in an array. */
#include "data/formats/format.h"

#include <string.h>

#include "data/formats/json_outline.h"
#include "data/formats/text.h"

typedef struct json_reader {
    tare_source *source;
    const tare_file_format *format; /* of the builder, or NULL before the first */
    tare_json_import import;
    bool is_truncated, is_go;
} json_reader;

typedef struct document {
    tare_json_outline outline;
    tare_json *head, *row, *next_row;
    bool has_row;
} document;

tare_status tare_place_text(const char **out, const tare_place *row, const char *key)
{
    tare_place member = {tare_json_get(row->value, key), row, key, 0};

    TARE_TRY(tare_place_expect(row, TARE_JSON_OBJECT));
    TARE_TRY(tare_place_expect(&member, TARE_JSON_TEXT));
    *out = tare_json_as_text(member.value);
    return TARE_OK;
}

tare_status tare_copy_member(tare_map *map, const char *key, const tare_json *object,
                             const char *member)
{
    const tare_json *value = tare_json_get(object, member);
    const char *text = tare_json_get_text(object, member);

    return value && (!text || *text) ? tare_map_put_value(map, key, value) : TARE_OK;
}

tare_status tare_sample_each(tare_run_builder *builder, tare_entry *entry, tare_metric_spec spec,
                             const tare_json *array)
{
    for (size_t i = 0; i < tare_json_length(array); i++)
        TARE_TRY(tare_builder_sample(builder, entry, spec,
                                     tare_json_to_number(tare_json_item(array, i))));
    return TARE_OK;
}

static const tare_file_format *choose_format(const char *wanted, const document *value)
{
    const tare_file_format *best = NULL;

    for (const tare_file_format *const *each = tare_formats; *each; each++) {
        bool fits = (*each)->recognise && (*each)->recognise(value->head, value->row);
        if (wanted && (*each)->recognise && strcmp(wanted, (*each)->name) == 0)
            return *each;
        if (wanted && fits && *each == &tare_run_format && strcmp(wanted, "calibrax") == 0)
            return *each;
        if (!wanted && fits && (!best || (*each)->looseness < best->looseness))
            best = *each;
    }
    return best;
}

/* A Run is delivered only when the next begins, so that a truncation can still be noted in it. */
static tare_status begin_run(json_reader *state, const tare_file_format *format,
                             const tare_json *head)
{
    tare_run_builder *builder = &state->import.builder;

    if (format == state->format && format->continues && format->continues(builder->run, head))
        return TARE_OK;
    if (state->format)
        TARE_TRY(tare_builder_deliver(builder));
    state->format = format;
    state->import = (tare_json_import){.google.builder = builder};
    return tare_builder_open(builder, state->source,
                             format == &tare_run_format ? NULL : format->name);
}

static tare_status read_rows(json_reader *state, document *value, const tare_place *head)
{
    tare_place rows = {.parent = head, .key = value->outline.rows_key};

    for (size_t i = 0; value->has_row && state->format->read_row; i++) {
        TARE_TRY(tare_json_next_row(&value->next_row, &value->has_row, &value->outline));
        state->import.next_row = value->next_row;
        TARE_TRY(
            state->format->read_row(&state->import, &(tare_place){value->row, &rows, NULL, i}));
        tare_json_free(value->row);
        value->row = value->next_row;
        value->next_row = NULL;
    }
    return TARE_OK;
}

/* A stray quote or bracket also leaves a value open, and must not pass for truncation. */
static tare_status check_remainder(const tare_json_outline *outline)
{
    tare_json *remainder = NULL;
    tare_status status =
        outline->is_truncated ? tare_json_parse_part(&remainder, &outline->remainder) : TARE_OK;

    tare_json_free(remainder);
    return status;
}

/* A path such as points[0].name does not say which of a file's values it is in. */
static tare_status locate_line(tare_status status, const tare_json_part *part)
{
    size_t line = 1;

    for (size_t i = 0; i < part->begin; i++)
        line += part->text[i] == '\n';
    return tare_fail(status, "the record at line %zu: %s", line, tare_last_error());
}

static tare_status read_document(json_reader *state, document *value)
{
    const tare_json_part *part = &value->outline.head;
    tare_run_builder *builder = &state->import.builder;
    const char *rest = part->text + value->outline.end;
    bool is_alone = !state->format && !rest[strspn(rest, "] \t\n")];

    TARE_TRY(tare_json_parse_part(&value->head, part));
    TARE_TRY(tare_json_next_row(&value->row, &value->has_row, &value->outline));
    state->is_truncated = value->outline.is_truncated;
    state->is_go = !state->format && tare_is_go_event(value->head);
    if (state->is_go || (state->is_truncated && !value->has_row))
        return check_remainder(&value->outline);

    const tare_file_format *format = choose_format(state->source->options.format, value);
    tare_place head = {.value = value->head};
    if (!format)
        return tare_fail_on_format(TARE_ERR_FORMAT, "it is JSON, but " TARE_UNKNOWN_FORMAT);
    TARE_TRY(begin_run(state, format, value->head));
    tare_digest_add(&builder->digest, part->text + part->begin, value->outline.end - part->begin);
    tare_status status = format->read_head ? format->read_head(&state->import, &head) : TARE_OK;
    if (status == TARE_OK)
        status = read_rows(state, value, &head);
    if (status != TARE_OK)
        return is_alone ? status : locate_line(status, part);
    /* A part of a Run must not take the id of the whole, which a store would then think it had. */
    builder->has_id &= !state->is_truncated;
    return check_remainder(&value->outline);
}

static tare_status read_documents(json_reader *state, size_t at)
{
    const char *text = state->source->text.text;
    bool is_log = strspn(text, " \t\n") < at, in_array = false;

    while (!state->is_go && text[at += strspn(text + at, in_array ? ", \t\n" : " \t\n")]) {
        bool is_logged = is_log && !tare_begins_json(text + at);
        if (in_array ? text[at] == ']' : text[at] == '[' && !is_logged) {
            in_array = !in_array;
            at++;
        } else if (is_logged) {
            at = (size_t)(tare_next_line(text + at) - text);
        } else {
            document value = {.outline = tare_json_outline_at(text, at)};
            tare_status status = read_document(state, &value);
            tare_json_free(value.head);
            tare_json_free(value.row);
            tare_json_free(value.next_row);
            TARE_TRY(status);
            at = value.outline.end;
        }
    }
    state->is_truncated |= in_array;
    return TARE_OK;
}

static tare_status read_all(json_reader *state, size_t start)
{
    TARE_TRY(read_documents(state, start));
    if (state->is_go)
        return tare_read_go_events(state->source);
    if (!state->format)
        return tare_fail(TARE_ERR_FORMAT, "%s",
                         state->is_truncated
                             ? "the JSON stops before its first result: is it truncated?"
                             : "it holds no results");
    if (state->is_truncated)
        TARE_TRY(tare_run_add_warning(state->import.builder.run, TARE_TRUNCATED));
    return tare_builder_deliver(&state->import.builder);
}

tare_status tare_read_json(tare_source *source, size_t start)
{
    json_reader state = {.source = source};
    tare_status status = read_all(&state, start);

    tare_builder_close(&state.import.builder);
    return status;
}
