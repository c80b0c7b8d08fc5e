#include "core/base/buffer.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/array.h"
#include "core/base/number.h"

static bool make_room(tare_buffer *buffer, size_t length)
{
    if (!buffer->failed &&
        tare_reserve(&buffer->text, &buffer->capacity, buffer->length + length + 1, 1) != TARE_OK)
        buffer->failed = true;
    return !buffer->failed;
}

void tare_buffer_add_bytes(tare_buffer *buffer, const void *bytes, size_t length)
{
    if (!make_room(buffer, length))
        return;
    memcpy(buffer->text + buffer->length, bytes, length);
    buffer->length += length;
    buffer->text[buffer->length] = '\0';
}

void tare_buffer_add(tare_buffer *buffer, const char *text)
{
    tare_buffer_add_bytes(buffer, text, strlen(text));
}

void tare_buffer_repeat(tare_buffer *buffer, const char *text, size_t times)
{
    for (size_t i = 0; i < times; i++)
        tare_buffer_add(buffer, text);
}

void tare_buffer_vprintf(tare_buffer *buffer, const char *format, va_list arguments)
{
    va_list again;

    va_copy(again, arguments);
    int length = tare_vformat(NULL, 0, format, again);
    va_end(again);
    buffer->failed |= length < 0;
    if (!make_room(buffer, (size_t)length))
        return;
    tare_vformat(buffer->text + buffer->length, (size_t)length + 1, format, arguments);
    buffer->length += (size_t)length;
}

void tare_buffer_printf(tare_buffer *buffer, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    tare_buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

tare_status tare_buffer_finish(char **out, tare_buffer *buffer)
{
    *out = NULL;
    tare_buffer_add(buffer, "");
    if (buffer->failed) {
        tare_buffer_clear(buffer);
        return tare_fail_memory();
    }
    *out = buffer->text;
    *buffer = (tare_buffer){0};
    return TARE_OK;
}

void tare_buffer_clear(tare_buffer *buffer)
{
    free(buffer->text);
    *buffer = (tare_buffer){0};
}
