#include "render/text.h"

#include <string.h>
#include <tare/report.h>

#include "core/base/number.h"
#include "core/base/secret.h"
#include "core/base/utf8.h"

/* One character of the input, as it will be shown. */
typedef struct glyph {
    char text[12];
    size_t consumed, width;
} glyph;

/* wcwidth depends on the host's locale, so the common wide and combining ranges are listed. */
static size_t width_of(uint32_t character)
{
    static const struct {
        uint32_t first, last, width;
    } ranges[] = {{0x300, 0x36f, 0},   {0x1100, 0x115f, 2},   {0x200b, 0x200f, 0},
                  {0x2e80, 0xa4cf, 2}, {0xac00, 0xd7a3, 2},   {0xfe00, 0xfe0f, 0},
                  {0xff01, 0xff60, 2}, {0x1f300, 0x1faff, 2}, {0x20000, 0x3fffd, 2}};

    for (size_t i = 0; i < TARE_COUNT_OF(ranges); i++) {
        if (character >= ranges[i].first && character <= ranges[i].last)
            return ranges[i].width;
    }
    return 1;
}

static glyph next_glyph(const char *text)
{
    uint32_t character;
    glyph next = {.consumed = tare_utf8_decode(&character, text, strnlen(text, 4))};

    if (next.consumed && !tare_is_control_character(character)) {
        memcpy(next.text, text, next.consumed);
        next.width = width_of(character);
        return next;
    }
    if (*text == '\n' || *text == '\t')
        tare_format(next.text, sizeof next.text, "\\%c", *text == '\n' ? 'n' : 't');
    else if (next.consumed > 1)
        tare_format(next.text, sizeof next.text, "\\u%04x", character);
    else
        tare_format(next.text, sizeof next.text, "\\x%02x", (unsigned char)*text);
    next.consumed = next.consumed ? next.consumed : 1;
    next.width = strlen(next.text);
    return next;
}

/* Returns where it stopped: at the end, or at one of `stops`. */
static const char *add_until(tare_buffer *out, const char *text, const char *stops)
{
    while (!strchr(stops, *text)) {
        glyph next = next_glyph(text);
        tare_buffer_add(out, next.text);
        text += next.consumed;
    }
    return text;
}

void tare_add_escaped(tare_buffer *out, const char *text)
{
    add_until(out, text, "");
}

tare_status tare_escape_for_terminal(char **out, const char *text)
{
    tare_buffer escaped = {0};
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(text);

    while (*(text = add_until(&escaped, text, "\n\t")))
        tare_buffer_add_bytes(&escaped, text++, 1);
    tare_hide_passwords(escaped.text);
    return tare_buffer_finish(out, &escaped);
}

size_t tare_text_width(const char *text)
{
    size_t width = 0;

    for (glyph next; *text; text += next.consumed) {
        next = next_glyph(text);
        width += next.width;
    }
    return width;
}

void tare_add_fitted(tare_buffer *out, const char *text, size_t width)
{
    size_t total = tare_text_width(text), seen = 0, used = 0;
    bool elided = false;

    for (glyph next; *text; text += next.consumed, seen += next.width) {
        next = next_glyph(text);
        if (total <= width || seen + next.width <= width / 2 || total - seen < width - width / 2) {
            tare_buffer_add(out, next.text);
            used += next.width;
        } else if (!elided) {
            tare_buffer_add(out, "…");
            used++;
            elided = true;
        }
    }
    tare_buffer_repeat(out, " ", used < width ? width - used : 0);
}

void tare_add_shortened(tare_buffer *out, const char *text, size_t widest)
{
    size_t width = tare_text_width(text);

    tare_add_fitted(out, text, width < widest ? width : widest);
}
