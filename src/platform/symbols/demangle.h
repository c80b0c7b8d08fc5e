#ifndef TARE_PLATFORM_SYMBOLS_DEMANGLE_H
#define TARE_PLATFORM_SYMBOLS_DEMANGLE_H

#include "core/base/buffer.h"

/* Appends a name that people can read and that two builds share: demangled, and without parameters,
 * long template arguments, Rust's hash or a suffix such as .cold. Changes `symbol`. */
void tare_add_function_name(tare_buffer *out, char *symbol);

#endif
