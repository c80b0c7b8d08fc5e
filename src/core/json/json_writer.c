#include "core/json/json_writer.h"

#include <string.h>

#include "core/base/number.h"
#include "core/base/utf8.h"

static void break_line(tare_json_writer *writer, size_t depth)
{
    tare_buffer_add(&writer->out, "\n");
    tare_buffer_repeat(&writer->out, "  ", depth);
}

static void begin_item(tare_json_writer *writer)
{
    if (!writer->after_key && writer->depth > 0) {
        if (writer->has_item)
            tare_buffer_add(&writer->out, writer->one_line_from ? ", " : ",");
        if (!writer->one_line_from)
            break_line(writer, writer->depth);
    }
    writer->after_key = false;
    writer->has_item = true;
}

void tare_json_open(tare_json_writer *writer, char bracket)
{
    begin_item(writer);
    tare_buffer_add_bytes(&writer->out, &bracket, 1);
    writer->depth++;
    writer->has_item = false;
}

void tare_json_open_one_line(tare_json_writer *writer, char bracket)
{
    tare_json_open(writer, bracket);
    if (!writer->one_line_from)
        writer->one_line_from = writer->depth;
}

void tare_json_close(tare_json_writer *writer, char bracket)
{
    if (writer->has_item && !writer->one_line_from)
        break_line(writer, writer->depth - 1);
    if (writer->one_line_from == writer->depth)
        writer->one_line_from = 0;
    tare_buffer_add_bytes(&writer->out, &bracket, 1);
    writer->depth--;
    writer->has_item = true;
}

static void add_quoted(tare_buffer *out, const char *text)
{
    tare_buffer_add(out, "\"");
    for (size_t left = strlen(text); left > 0;) {
        uint32_t character;
        size_t length = tare_utf8_decode(&character, text, left);
        if (length == 0) {
            tare_buffer_add(out, "\xef\xbf\xbd");
            length = 1;
        } else if (character == '"' || character == '\\') {
            tare_buffer_printf(out, "\\%c", *text);
        } else if (character == '\n') {
            tare_buffer_add(out, "\\n");
        } else if (tare_is_control_character(character)) {
            tare_buffer_printf(out, "\\u%04x", character);
        } else {
            tare_buffer_add_bytes(out, text, length);
        }
        text += length;
        left -= length;
    }
    tare_buffer_add(out, "\"");
}

void tare_json_key(tare_json_writer *writer, const char *key)
{
    tare_json_text(writer, key);
    tare_buffer_add(&writer->out, ": ");
    writer->after_key = true;
}

void tare_json_text(tare_json_writer *writer, const char *text)
{
    begin_item(writer);
    if (text)
        add_quoted(&writer->out, text);
    else
        tare_buffer_add(&writer->out, "null");
}

void tare_json_number(tare_json_writer *writer, double value)
{
    if (!isfinite(value)) {
        tare_json_verbatim(writer, "null");
        return;
    }

    tare_number_text number = tare_format_exactly(value);
    tare_json_verbatim(writer, number.text);
    if (!strpbrk(number.text, ".e"))
        tare_buffer_add(&writer->out, ".0");
}

void tare_json_count(tare_json_writer *writer, size_t count)
{
    begin_item(writer);
    tare_buffer_printf(&writer->out, "%zu", count);
}

void tare_json_verbatim(tare_json_writer *writer, const char *json)
{
    begin_item(writer);
    tare_buffer_add(&writer->out, json);
}

void tare_json_texts(tare_json_writer *writer, const tare_map *map)
{
    const char *key;

    tare_json_open_one_line(writer, '{');
    for (size_t i = 0; (key = tare_map_key_at(map, i)); i++)
        tare_json_put_text(writer, key, tare_map_get(map, key));
    tare_json_close(writer, '}');
}

void tare_json_put_text(tare_json_writer *writer, const char *key, const char *text)
{
    tare_json_key(writer, key);
    tare_json_text(writer, text);
}

void tare_json_put_number(tare_json_writer *writer, const char *key, double value)
{
    tare_json_key(writer, key);
    tare_json_number(writer, value);
}

void tare_json_put_count(tare_json_writer *writer, const char *key, size_t count)
{
    tare_json_key(writer, key);
    tare_json_count(writer, count);
}

void tare_json_open_member(tare_json_writer *writer, const char *key, char bracket)
{
    tare_json_key(writer, key);
    tare_json_open(writer, bracket);
}
