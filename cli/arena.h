/* Memory that lives as long as the command does. Running out ends the program. */
#ifndef CLI_ARENA_H
#define CLI_ARENA_H

#include <stddef.h>

/* Zeroed. */
void *arena_allocate(size_t count, size_t size);
/* Returns an array with the `count` items and room for one more, which is `items` if that has it.
 */
void *arena_make_room(void *items, size_t *capacity, size_t count, size_t size);
char *arena_printf(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
