#include "data/formats/json_outline.h"

#include <string.h>

#include "data/formats/format.h"
#include "data/formats/text.h"

/* What ends a number or a bare word. */
#define WORD_ENDS "{}[]\",: \t\n"

static size_t skip(const char *text, size_t at, const char *characters)
{
    return at + strspn(text + at, characters);
}

/* Each moves `at` past what it names, and returns false if the text ends first. */
static bool pass_string(const char *text, size_t *at)
{
    for (++*at; text[ *at += strcspn(text + *at, "\"\\")] == '\\';)
        *at += text[*at + 1] ? 2 : 1;
    return text[*at] && ++*at;
}

static bool pass_value(const char *text, size_t *at)
{
    if (!strchr("{[\"", text[*at]) || !text[*at]) {
        *at += text[*at] ? 1 + strcspn(text + *at + 1, WORD_ENDS) : 0;
        return text[*at];
    }

    size_t depth = 0;
    do {
        char next = text[ *at += strcspn(text + *at, "{}[]\"")];
        if (!next || (next == '"' && !pass_string(text, at)))
            return false;
        if (next != '"') {
            depth = next == '{' || next == '[' ? depth + 1 : depth - 1;
            ++*at;
        }
    } while (depth > 0);
    return true;
}

static const char *rows_key_at(const char *text)
{
    for (size_t i = 0; tare_formats[i]; i++) {
        const char *key = tare_formats[i]->rows_key;
        if (key && tare_starts_with(text + 1, key) && text[1 + strlen(key)] == '"')
            return key;
    }
    return NULL;
}

/* Notes that the text ends within the value that begins at `begin`. */
static void note_truncation(tare_json_outline *outline, size_t begin, size_t end)
{
    const char *text = outline->head.text;

    outline->is_truncated = true;
    outline->end = end;
    while (end > begin && !strchr(WORD_ENDS, text[end - 1]))
        end--;
    outline->remainder = (tare_json_part){.text = text, .begin = begin, .end = end};
}

static bool pass_rows(tare_json_outline *outline, size_t *at)
{
    const char *text = outline->head.text;

    outline->head.gap_begin = outline->next_row = outline->rows_end = ++*at;
    while (text[ *at = skip(text, *at, ", \t\n")] != ']') {
        size_t row = *at;
        if (!pass_value(text, at)) {
            outline->head.end = outline->head.gap_begin;
            outline->head.closing = "]}";
            note_truncation(outline, row, *at);
            return false;
        }
        outline->rows_end = *at;
    }
    outline->head.gap_end = (*at)++;
    return true;
}

tare_json_outline tare_json_outline_at(const char *text, size_t begin)
{
    tare_json_outline outline = {.head = {text, begin, begin + 1, 0, 0, "}"}};
    size_t at = begin + 1;

    if (text[begin] != '{') {
        outline.end = begin;
        pass_value(text, &outline.end);
        outline.head = (tare_json_part){text, begin, outline.end, 0, 0, " "};
        return outline;
    }
    while (text[at = skip(text, at, ", \t\n")] != '}') {
        const char *key = text[at] == '"' && !outline.rows_key ? rows_key_at(text + at) : NULL;
        bool whole = pass_value(text, &at);
        at = skip(text, at, ": \t\n");
        if (key && text[at] == '[') {
            outline.rows_key = key;
            if (!pass_rows(&outline, &at))
                return outline;
        } else if (!whole || (text[at] != '}' && !pass_value(text, &at))) {
            note_truncation(&outline, begin, at);
            outline.remainder.gap_begin = outline.head.gap_begin;
            outline.remainder.gap_end = outline.head.gap_end;
            return outline;
        }
        outline.head.end = at;
    }
    outline.head.end = outline.end = at + 1;
    outline.head.closing = "";
    return outline;
}

tare_status tare_json_next_row(tare_json **out, bool *found, tare_json_outline *outline)
{
    const char *text = outline->head.text;

    *out = NULL;
    *found = outline->next_row < outline->rows_end;
    if (!*found)
        return TARE_OK;

    TARE_TRY(tare_check_interrupt());

    size_t begin = outline->next_row = skip(text, outline->next_row, ", \t\n");
    pass_value(text, &outline->next_row);
    return tare_json_parse_part(out, &(tare_json_part){text, begin, outline->next_row, 0, 0, " "});
}
