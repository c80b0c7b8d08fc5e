#include "data/formats/table/markdown_cell.h"

#include <string.h>

#include "data/formats/text.h"

static const char punctuation[] = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~";
static const char zero_width_space[] = "&#8203;";

/* Where the closing backticks of a cell that is all code begin, or NULL. hyperfine does not escape
 * the bars between them. */
static const char *find_code_end(const char *text)
{
    size_t ticks = strspn(text, "`"), run;

    for (const char *at = text + ticks; ticks > 0; at += run) {
        at += strcspn(at, "`\n");
        run = strspn(at, "`");
        if (run == 0 || run == ticks)
            return run > 0 && strchr("|\n", at[run + strspn(at + run, " ")]) ? at : NULL;
    }
    return NULL;
}

static const char *find_text_end(const char *text)
{
    while (*(text += strcspn(text, "\\|\n")) == '\\')
        text += text[1] && text[1] != '\n' ? 2 : 1;
    return text;
}

static void add_unescaped(tare_buffer *out, const char *text, const char *end, bool is_code)
{
    for (; text < end; text++) {
        bool is_escape =
            *text == '\\' && text + 1 < end && strchr(is_code ? "|" : punctuation, text[1]);
        if (!is_code && tare_starts_with(text, zero_width_space))
            text += strlen(zero_width_space) - 1;
        else
            tare_buffer_add_bytes(out, text += is_escape, 1);
    }
}

const char *tare_take_markdown_cell(tare_buffer *out, const char *text)
{
    const char *code_end = find_code_end(text), *end = code_end ? code_end : find_text_end(text);
    const char *rest = end + strcspn(end, "|\n");

    if (code_end) {
        text += strspn(text, "`");
        text += strspn(text, " ");
    }
    while (end > text && strchr(" \t", end[-1]))
        end--;

    size_t bold = !code_end && end - text > 4 && tare_starts_with(text, "**") &&
                          tare_starts_with(end - 2, "**")
                      ? 2
                      : 0;
    add_unescaped(out, text + bold, end - bold, code_end);
    return rest;
}
