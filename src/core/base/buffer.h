/* Text that grows. A failed allocation is remembered, so a writer checks once, at the end.
 * A zeroed buffer is empty. */
#ifndef TARE_CORE_BASE_BUFFER_H
#define TARE_CORE_BASE_BUFFER_H

#include <stdarg.h>

#include "core/base/error.h"

typedef struct tare_buffer {
    char *text; /* zero-terminated; NULL until something is added */
    size_t length, capacity;
    bool failed;
} tare_buffer;

void tare_buffer_add_bytes(tare_buffer *buffer, const void *bytes, size_t length);
void tare_buffer_add(tare_buffer *buffer, const char *text);
void tare_buffer_repeat(tare_buffer *buffer, const char *text, size_t times);
void tare_buffer_printf(tare_buffer *buffer, const char *format, ...) TARE_PRINTF(2);
void tare_buffer_vprintf(tare_buffer *buffer, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

/* Hands over the text, which is never NULL on success, and empties the buffer. */
tare_status tare_buffer_finish(char **out, tare_buffer *buffer);
void tare_buffer_clear(tare_buffer *buffer);

#endif
