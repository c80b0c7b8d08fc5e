/* Changes to the environment of a program that is to be started. They are kept in a buffer, each
 * ending in a zero: "NAME=value" sets a variable, and "NAME" removes it. The last one counts. */
#ifndef TARE_PLATFORM_SYSTEM_VARIABLES_H
#define TARE_PLATFORM_SYSTEM_VARIABLES_H

#include "core/base/buffer.h"

void tare_variables_add(tare_buffer *variables, const char *format, ...) TARE_PRINTF(2);
/* `changes` is NULL, or ends in NULL. */
void tare_variables_add_all(tare_buffer *variables, const char *const *changes);

/* Has the program load that library after any others. */
void tare_variables_preload(tare_buffer *variables, const char *library);

/* The value that the program would get, or NULL. */
const char *tare_variables_get(const tare_buffer *variables, const char *name);

#endif
