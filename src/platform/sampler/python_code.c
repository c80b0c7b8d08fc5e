#include "platform/sampler/python_code.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/buffer.h"
#include "core/model/timeline.h"

static const char importlib[] = "<frozen importlib.", import_name[] = "[import]";

/* Python keeps a string in characters of 1, 2 or 4 bytes. */
static void add_utf8(tare_buffer *out, tare_read_entry entry)
{
    size_t width = entry.head.width == 2 || entry.head.width == 4 ? entry.head.width : 1;

    tare_buffer_add(out, "");
    for (size_t at = 0; at + width <= entry.head.length; at += width) {
        uint32_t point = 0;
        memcpy(&point, entry.data + at, width);

        size_t more = (point > 0x7f) + (point > 0x7ff) + (point > 0xffff);
        unsigned char bytes[4] = {
            (unsigned char)(more ? 0xff80 >> more | point >> 6 * more : point)};
        for (size_t i = 1; i <= more; i++)
            bytes[i] = 0x80 | (point >> 6 * (more - i) & 0x3f);
        tare_buffer_add_bytes(out, bytes, 1 + more);
    }
}

static tare_frame *frame_of(tare_call_tree *tree, const tare_python_entries *entries)
{
    tare_buffer name = {0}, file = {0};

    add_utf8(&name, entries->frame);
    if (entries->file.data)
        add_utf8(&file, entries->file);

    tare_frame own = {name.text, TARE_FRAME_PYTHON, file.text, entries->file.head.values[0]};
    if (file.text && strncmp(file.text, importlib, strlen(importlib)) == 0)
        own = (tare_frame){import_name, TARE_FRAME_PYTHON};

    tare_frame *frame = name.failed || file.failed ? NULL : tare_tree_frame(tree, own);
    tare_buffer_clear(&name);
    tare_buffer_clear(&file);
    return frame;
}

const tare_python_code *tare_find_python_code(tare_table *codes, tare_call_tree *tree,
                                              const tare_python_entries *entries)
{
    char key[17];

    for (size_t i = 0; i < 16; i++)
        key[i] = (char)('a' + (entries->frame.head.values[0] >> 4 * i & 15));
    key[16] = '\0';

    tare_python_code *code = tare_table_get(codes, key);
    if (code && (code->frame->file || code->is_import || !entries->file.data))
        return code;

    tare_frame *frame = frame_of(tree, entries);
    size_t line_bytes = entries->lines.head.length;
    if (!frame || !(code = malloc(sizeof *code + line_bytes)))
        return NULL;
    *code = (tare_python_code){frame, strcmp(frame->name, import_name) == 0,
                               tare_is_users_code(frame), line_bytes};
    if (line_bytes > 0)
        memcpy(code->lines, entries->lines.data, line_bytes);
    return tare_table_put(codes, key, code, free) == TARE_OK ? code : NULL;
}

/* Pairs of a length and a change of line, where -128 marks code without a line. */
static int64_t line_change_in_3_10(const unsigned char *at, const unsigned char *end,
                                   uint64_t offset)
{
    int64_t change = 0;

    for (; end - at >= 2; at += 2) {
        change += (int8_t)at[1] == INT8_MIN ? 0 : (int8_t)at[1];
        if (offset < at[0])
            return change;
        offset -= at[0];
    }
    return 0;
}

/* Six bits in each byte, and the sign in the lowest of all. */
static int64_t signed_varint(const unsigned char *at, const unsigned char *end)
{
    int64_t value = 0;

    for (int shift = 0; at < end && shift < 32; shift += 6) {
        value |= (int64_t)(*at & 63) << shift;
        if (!(*at++ & 64))
            break;
    }
    return value & 1 ? -(value >> 1) : value >> 1;
}

/* Only an entry's first byte has its top bit set. That byte has a form, and a number of
 * instructions. CPython's InternalDocs describe the forms. */
static int64_t line_change(const unsigned char *at, const unsigned char *end, uint64_t offset)
{
    enum {
        FIRST_ONE_LINE_FORM = 10,
        NO_COLUMNS_FORM = 13,
        NO_LOCATION_FORM = 15
    };
    int64_t change = 0;

    for (; at < end; at++) {
        unsigned form = *at >> 3 & 15, bytes = 2 * ((*at & 7U) + 1);
        if (!(*at & 128))
            continue;
        if (form >= FIRST_ONE_LINE_FORM && form != NO_LOCATION_FORM)
            change +=
                form < NO_COLUMNS_FORM ? form - FIRST_ONE_LINE_FORM : signed_varint(at + 1, end);
        if (offset < bytes)
            return change;
        offset -= bytes;
    }
    return 0;
}

size_t tare_python_line(const tare_python_code *code, int minor_version, uint64_t offset)
{
    const unsigned char *end = code->lines + code->line_bytes;

    return code->frame->line + (size_t)(minor_version == 10 ? line_change_in_3_10 : line_change)(
                                   code->lines, end, offset);
}
