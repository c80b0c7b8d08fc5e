#include "data/formats/text.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>

#include "core/base/utf8.h"

/* What iconv cannot convert becomes U+FFFD. `unit` is the bytes of the encoding's code unit. */
static void add_converted(tare_buffer *out, iconv_t converter, char *bytes, size_t length,
                          size_t unit)
{
    while (length >= unit) {
        char chunk[4096], *end = chunk;
        bool is_bad =
            iconv(converter, &bytes, &length, &end, &(size_t){sizeof chunk}) == SIZE_MAX &&
            errno != E2BIG && length >= unit;
        tare_buffer_add_bytes(out, chunk, (size_t)(end - chunk));
        tare_buffer_add(out, is_bad ? "\xef\xbf\xbd" : "");
        bytes += is_bad * unit;
        length -= is_bad * unit;
    }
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

/* Windows-1252 applies only to the bytes that are not UTF-8, since joined files mix the two. */
static tare_status convert(tare_buffer *text, const char *encoding, size_t unit)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    tare_buffer out = {0};
    if ((intptr_t)converter == -1)
        return tare_fail(TARE_ERR_SYSTEM, "iconv cannot convert %s here: save it as UTF-8",
                         encoding);

    for (size_t at = 0, end; at < text->length; at = end) {
        size_t begin = unit == 1 ? skip_utf8(text, at) : at;
        end = unit == 1 && begin < text->length ? begin + 1 : text->length;
        tare_buffer_add_bytes(&out, text->text + at, begin - at);
        add_converted(&out, converter, text->text + begin, end - begin, unit);
    }
    iconv_close(converter);
    tare_buffer_clear(text);
    *text = out;
    return out.failed ? tare_fail_memory() : TARE_OK;
}

/* Without a byte-order mark, UTF-16 shows by the zero halves of its first characters. `low` is the
 * index of a unit's low byte. */
static bool is_utf16(const tare_buffer *text, size_t low)
{
    const unsigned char *bytes = (const unsigned char *)text->text;

    return (text->length >= 2 && bytes[low] == 0xff && bytes[!low] == 0xfe) ||
           (text->length >= 4 && !bytes[!low] && !bytes[2 + !low] && bytes[low] && bytes[2 + low] &&
            (bytes[low] | bytes[2 + low]) < 0x80);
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
    static const char *const kinds[][2] = {
        {"PK\3\4", "a zip archive or a workbook: unpack it, or save it as CSV"},
        {"\xfd\x37zXZ", "compressed with xz: unpack it"},
        {"\x28\xb5\x2f\xfd", "compressed with zstd: unpack it"},
        {"BZh", "compressed with bzip2: unpack it"},
        {"SQLite format 3", "a database: if it is a store, name it with --store"}};

    for (size_t i = 0; i < TARE_COUNT_OF(kinds); i++) {
        if (tare_starts_with(text->text, kinds[i][0]))
            return tare_fail(TARE_ERR_FORMAT, "it is %s", kinds[i][1]);
    }
    return tare_fail(TARE_ERR_FORMAT, "it is not text");
}

tare_status tare_text_decode(tare_buffer *text)
{
    if (is_utf16(text, 0) || is_utf16(text, 1))
        TARE_TRY(convert(text, is_utf16(text, 0) ? "UTF-16LE" : "UTF-16BE", 2));
    /* After a crash, some file systems leave zeros where the end of a file was to go. */
    while (text->length > 0 && !text->text[text->length - 1])
        text->length--;
    if (strlen(text->text) < text->length)
        return refuse_binary(text);
    if (skip_utf8(text, 0) < text->length)
        TARE_TRY(convert(text, "CP1252", 1));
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
