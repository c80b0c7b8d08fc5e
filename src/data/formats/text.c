#include "data/formats/text.h"

#include <string.h>

#include "core/base/utf8.h"

static void add_character(tare_buffer *out, uint32_t character)
{
    static const unsigned char lead[] = {0, 0, 0xc0, 0xe0, 0xf0};
    size_t length = 1U + (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    unsigned char bytes[4];

    for (size_t i = length - 1; i > 0; i--, character >>= 6)
        bytes[i] = 0x80 | (character & 0x3f);
    bytes[0] = (unsigned char)(lead[length] | character);
    tare_buffer_add_bytes(out, bytes, length);
}

static tare_status replace(tare_buffer *text, tare_buffer *replacement)
{
    tare_buffer_add(replacement, "");
    tare_buffer_clear(text);
    *text = *replacement;
    return text->failed ? tare_fail_memory() : TARE_OK;
}

static uint32_t utf16_unit(const tare_buffer *text, size_t at, bool big_endian)
{
    const unsigned char *bytes = (const unsigned char *)text->text + at;

    return at + 1 < text->length ? (uint32_t)(bytes[!big_endian] << 8 | bytes[big_endian]) : 0;
}

/* Without a byte-order mark, UTF-16 shows by the zero halves of its first characters. */
static bool is_utf16(const tare_buffer *text, bool big_endian)
{
    uint32_t first = utf16_unit(text, 0, big_endian), second = utf16_unit(text, 2, big_endian);

    return first == 0xfeff || (first > 0 && first < 0x80 && second > 0 && second < 0x80);
}

static tare_status convert_utf16(tare_buffer *text, bool big_endian)
{
    tare_buffer out = {0};

    for (size_t at = 0; at + 1 < text->length; at += 2) {
        uint32_t unit = utf16_unit(text, at, big_endian);
        uint32_t next = utf16_unit(text, at + 2, big_endian);
        if (unit >> 10 == 0x36 && next >> 10 == 0x37) {
            add_character(&out, 0x10000 + ((unit & 0x3ff) << 10 | (next & 0x3ff)));
            at += 2;
        } else {
            add_character(&out, unit >> 11 == 0x1b ? 0xfffd : unit);
        }
    }
    return replace(text, &out);
}

static size_t skip_utf8(const tare_buffer *text, size_t at)
{
    uint32_t character;

    for (size_t length = 1; at < text->length && length > 0; at += length) {
        bool is_ascii = (unsigned char)text->text[at] < 0x80;
        length = is_ascii ? 1 : tare_utf8_decode(&character, text->text + at, text->length - at);
    }
    return at;
}

static tare_status convert_stray_bytes(tare_buffer *text)
{
    /* Where Windows-1252 differs from Latin-1. */
    static const uint16_t from_0x80[] = u"€�‚ƒ„…†‡ˆ‰Š‹Œ�Ž��‘’“”•–—˜™š›œ�žŸ";
    tare_buffer out = {0};

    if (skip_utf8(text, 0) == text->length)
        return TARE_OK;
    for (size_t at = 0; at < text->length;) {
        size_t stray = skip_utf8(text, at);
        unsigned char byte = (unsigned char)text->text[stray];
        tare_buffer_add_bytes(&out, text->text + at, stray - at);
        if (stray < text->length)
            add_character(&out, byte < 0xa0 ? from_0x80[byte - 0x80] : byte);
        at = stray + 1;
    }
    return replace(text, &out);
}

/* A terminal's colours, as in a saved log. */
static void drop_colours(tare_buffer *text)
{
    char *out = strchrnul(text->text, '\033');

    for (const char *in = out; *in;) {
        size_t length = tare_starts_with(in, "\033[") ? 2 + strspn(in + 2, "0123456789;") : 0;
        if (length > 0 && in[length] == 'm')
            in += length + 1;
        else
            *out++ = *in++;
    }
    *out = '\0';
}

/* Files that were joined have a byte-order mark at the start of later lines too. */
static void tidy_lines(tare_buffer *text)
{
    char *out = text->text;

    for (const char *in = text->text; *in;) {
        if (tare_starts_with(in, "\xef\xbb\xbf")) {
            in += 3;
        } else if (tare_starts_with(in, "```")) {
            in += strcspn(in, "\r\n");
        } else {
            size_t length = strcspn(in, "\r\n");
            out = (char *)memmove(out, in, length) + length;
            in += length;
            if (!*in)
                break;
            in += tare_starts_with(in, "\r\r\n") ? 3 : tare_starts_with(in, "\r\n") ? 2 : 1;
            *out++ = '\n';
        }
    }
    *out = '\0';
    text->length = (size_t)(out - text->text);
}

static tare_status refuse_binary(const tare_buffer *text)
{
    if (tare_starts_with(text->text, "\x1f\x8b"))
        return tare_fail(TARE_ERR_FORMAT, "it is compressed: unpack it with gunzip");
    if (tare_starts_with(text->text, "PK\3\4"))
        return tare_fail(TARE_ERR_FORMAT,
                         "it is a zip archive or a workbook: unpack it, or save it as CSV");
    return tare_fail(TARE_ERR_FORMAT, "it is not text");
}

tare_status tare_text_decode(tare_buffer *text)
{
    if (is_utf16(text, false) || is_utf16(text, true))
        TARE_TRY(convert_utf16(text, !is_utf16(text, false)));
    /* After a crash, some file systems leave zeros where the end of a file was to go. */
    while (text->length > 0 && !text->text[text->length - 1])
        text->length--;
    if (strlen(text->text) < text->length)
        return refuse_binary(text);
    TARE_TRY(convert_stray_bytes(text));
    drop_colours(text);
    tidy_lines(text);
    if (!text->text[strspn(text->text, " \t\n")])
        return tare_fail(TARE_ERR_FORMAT, "it is empty");
    return TARE_OK;
}

bool tare_is_one_of(const char *word, const char *list)
{
    for (;; list++) {
        const char *rest = word;
        while (*rest && *list != '|' && tare_lower(*rest) == tare_lower(*list))
            rest++, list++;
        if (!*rest && (!*list || *list == '|'))
            return true;
        list = strchr(list, '|');
        if (!list)
            return false;
    }
}

bool tare_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool tare_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), suffix_length = strlen(suffix);

    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

const char *tare_next_line(const char *text)
{
    text = strchrnul(text, '\n');
    return text + (*text == '\n');
}

void tare_buffer_rewind(tare_buffer *buffer)
{
    buffer->length = 0;
    tare_buffer_add(buffer, "");
}
