#include "arena.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "options/verb.h"

typedef struct block {
    struct block *previous;
    max_align_t content[];
} block;

/* Keeps every block reachable, so that leak checkers see the intent. */
static block *volatile latest;

void *arena_allocate(size_t count, size_t size)
{
    block *next = count <= SIZE_MAX / 2 / size ? calloc(1, sizeof *next + count * size + 1) : NULL;

    if (!next) {
        fputs("tare: out of memory\n", stderr);
        exit(EXIT_ERROR);
    }
    next->previous = latest;
    latest = next;
    return next->content;
}

void *arena_make_room(void *items, size_t *capacity, size_t count, size_t size)
{
    if (count < *capacity)
        return items;

    void *larger = arena_allocate(*capacity = 2 * count + 8, size);
    return count > 0 ? memcpy(larger, items, count * size) : larger;
}

char *arena_printf(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);

    char *text = arena_allocate(size, 1);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}
