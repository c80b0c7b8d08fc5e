/* Feeds json-c, making up for what it lacks. It does not know a byte-order mark or most
 * spellings of NaN, lets malformed UTF-8 through, and clamps integers that overflow. So a scan
 * runs just ahead of it, checks the text, and feeds it substitutes for those tokens. */
#include <json-c/json.h>
#include <string.h>
#include <strings.h>

#include "core/base/utf8.h"
#include "core/json/json.h"

/* json-c takes up to 100 bytes for a value and 800 for a container. */
enum {
    MOST_VALUES = 40000000,
    MOST_CONTAINERS = 5000000
};

typedef struct parser {
    const char *text;
    size_t length;
    size_t gap_begin, gap_end;
    const char *closing;
    bool forgiving;
    size_t fed; /* how much of the text json-c has had */
    json_tokener *tokener;
    json_object *document;
    bool complete;
} parser;

static tare_status fail_at(const parser *state, size_t offset, const char *cause)
{
    size_t line = 1, column = 1;

    for (size_t i = 0; i < offset && i < state->length; i++) {
        line += state->text[i] == '\n';
        column = state->text[i] == '\n' ? 1 : column + ((state->text[i] & 0xc0) != 0x80);
    }
    return tare_fail(TARE_ERR_FORMAT, "line %zu, column %zu: %s", line, column, cause);
}

static size_t skip_space(const char *text, size_t at, size_t end)
{
    while (at < end && text[at] && strchr(" \t\r\n", text[at]))
        at++;
    return at;
}

/* Gives json-c `bytes`, which stand at the current position of the text. */
static tare_status feed(parser *state, const char *bytes, size_t length)
{
    size_t used = 0;

    if (!state->complete && length > 0) {
        state->document = json_tokener_parse_ex(state->tokener, bytes, (int)length);
        enum json_tokener_error error = json_tokener_get_error(state->tokener);
        used = json_tokener_get_parse_end(state->tokener);
        if (error == json_tokener_continue)
            return TARE_OK;
        if (error == json_tokener_error_depth)
            return fail_at(state, state->fed + used, "nested deeper than the limit of 100 levels");
        if (error != json_tokener_success)
            return fail_at(state, state->fed + used, json_tokener_error_desc(error));
        state->complete = true;
    }
    used = skip_space(bytes, used, length);
    return used < length ? fail_at(state, state->fed + used, "text after the end of the JSON")
                         : TARE_OK;
}

/* Feeds the text up to `begin`, then `replacement` in place of the text from there to `end`. */
static tare_status substitute(parser *state, size_t begin, size_t end, const char *replacement)
{
    TARE_TRY(feed(state, state->text + state->fed, begin - state->fed));
    state->fed = begin;
    TARE_TRY(feed(state, replacement, strlen(replacement)));
    state->fed = end;
    return TARE_OK;
}

/* A syntax error that comes before the scan's own finding is the one to report. */
static tare_status refuse(parser *state, size_t at, const char *cause)
{
    TARE_TRY(substitute(state, at, at, ""));
    return fail_at(state, at, cause);
}

static bool begins_escape(const char *text, size_t left)
{
    if (left > 1 && text[1] != 'u')
        return strchr("\"\\/bfnrt", text[1]);
    for (size_t i = 2; i < 6 && i < left; i++) {
        if (!strchr("0123456789abcdefABCDEF", text[i]))
            return false;
    }
    return true;
}

/* What the character at the start of `text` should have been written as, or NULL. */
static const char *missing_escape(const char *text, size_t left)
{
    if (*text == '\\')
        return begins_escape(text, left) ? NULL : "\\\\";
    return *text == '\n' ? "\\n" : *text == '\t' ? "\\t" : NULL;
}

/* Moves `at` from an opening quote to just past the closing one. */
static tare_status scan_string(parser *state, size_t *at)
{
    const char *text = state->text;

    for (++*at; *at < state->length && text[*at] != '"';) {
        if (text[*at] >= ' ' && text[*at] <= '~' && text[*at] != '\\') {
            ++*at;
            continue;
        }

        uint32_t character;
        size_t left = state->length - *at, length = tare_utf8_decode(&character, text + *at, left);
        if (length == 0)
            return refuse(state, *at, "not valid UTF-8");
        if (character == 0 || (left >= 6 && memcmp(text + *at, "\\u0000", 6) == 0))
            return refuse(state, *at, "text may not hold a zero character");
        const char *escape = state->forgiving ? missing_escape(text + *at, left) : NULL;
        if (escape)
            TARE_TRY(substitute(state, *at, *at + 1, escape));
        bool escapes =
            character == '\\' && left > 1 && (text[*at + 1] == '"' || text[*at + 1] == '\\');
        *at += length + escapes;
    }
    ++*at;
    return TARE_OK;
}

static bool is_word_character(char c)
{
    return (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '-' ||
           c == '+' || c == '.';
}

static bool spells(const char *word, size_t length, const char *expected)
{
    return length == strlen(expected) && strncasecmp(word, expected, length) == 0;
}

static bool overflows(const char *digits, size_t length, bool negative)
{
    const char *largest = negative ? "9223372036854775808" : "18446744073709551615";

    for (size_t i = 0; i < length; i++) {
        if (digits[i] < '0' || digits[i] > '9')
            return false;
    }
    return length > strlen(largest) ||
           (length == strlen(largest) && memcmp(digits, largest, length) > 0);
}

/* Moves `at` past a number or a bare word. */
static tare_status scan_word(parser *state, size_t *at)
{
    size_t begin = *at;
    while (*at < state->length && is_word_character(state->text[*at]))
        ++*at;

    bool negative = state->text[begin] == '-';
    const char *word = state->text + begin + negative;
    size_t length = *at - begin - negative;
    if (spells(word, length, "nan")) {
        if (state->length - *at >= 5 && memcmp(state->text + *at, "(ind)", 5) == 0)
            *at += 5; /* as Microsoft's C library prints it */
        return substitute(state, begin, *at, "NaN");
    }
    if (spells(word, length, "inf") || spells(word, length, "infinity"))
        return substitute(state, begin, *at, negative ? "-Infinity" : "Infinity");
    if (overflows(word, length, negative)) {
        /* json-c cannot resume in mid-number, so the digits and their new ending go as one. */
        tare_buffer number = {0};
        tare_buffer_printf(&number, "%.*s.0", (int)(*at - begin), state->text + begin);
        tare_status status =
            number.failed ? tare_fail_memory() : substitute(state, begin, *at, number.text);
        tare_buffer_clear(&number);
        return status;
    }
    return TARE_OK;
}

static tare_status scan(parser *state)
{
    size_t values = 0, containers = 0;

    for (size_t at = state->fed; at < state->length;) {
        if (at == state->gap_begin && at < state->gap_end) {
            TARE_TRY(substitute(state, at, state->gap_end, ""));
            at = state->gap_end;
            continue;
        }

        char next = state->text[at];
        values += next == ',';
        containers += next == '{' || next == '[';
        if (values > MOST_VALUES || containers > MOST_CONTAINERS)
            return fail_at(state, at,
                           "past the limit of 40 million values or 5 million objects and arrays");
        if (next == '"')
            TARE_TRY(scan_string(state, &at));
        else if (is_word_character(next))
            TARE_TRY(scan_word(state, &at));
        else if (next && strchr("{}[]:, \t\r\n", next))
            at++;
        else
            return refuse(state, at, "unexpected character");
    }

    TARE_TRY(substitute(state, state->length, state->length, state->closing ? state->closing : ""));
    return state->complete || !state->closing
               ? TARE_OK
               : fail_at(state, state->length, "the JSON stops short: is it truncated?");
}

static tare_status parse(tare_json **out, parser *state, int most_depth)
{
    state->tokener = json_tokener_new_ex(most_depth + 1);
    if (!state->tokener)
        return tare_fail_memory();
    json_tokener_set_flags(state->tokener, JSON_TOKENER_STRICT | JSON_TOKENER_ALLOW_TRAILING_CHARS);

    tare_status status = scan(state);
    json_tokener_free(state->tokener);
    if (status == TARE_OK)
        *out = state->document;
    else
        json_object_put(state->document);
    return status;
}

tare_status tare_json_parse(tare_json **out, const char *text, size_t length, int most_depth)
{
    /* The final space ends a document that is a bare number. */
    parser state = {.text = text, .length = length, .closing = " "};

    *out = NULL;
    if (length > TARE_JSON_MOST_BYTES)
        return tare_fail(TARE_ERR_FORMAT, "larger than the limit of %d MiB",
                         TARE_JSON_MOST_BYTES >> 20);
    if (length >= 2 && (memcmp(text, "\xff\xfe", 2) == 0 || memcmp(text, "\xfe\xff", 2) == 0))
        return tare_fail(TARE_ERR_FORMAT, "this is UTF-16: save it as UTF-8");
    if (length >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0)
        state.fed = 3;
    if (skip_space(text, state.fed, length) == length)
        return tare_fail(TARE_ERR_FORMAT, "it is empty");

    return parse(out, &state, most_depth);
}

tare_status tare_json_parse_part(tare_json **out, const tare_json_part *part)
{
    parser state = {.text = part->text,
                    .length = part->end,
                    .gap_begin = part->gap_begin,
                    .gap_end = part->gap_end,
                    .closing = part->closing,
                    .forgiving = true,
                    .fed = part->begin};

    *out = NULL;
    return parse(out, &state, TARE_JSON_MOST_DEPTH);
}
