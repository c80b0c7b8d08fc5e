/* A file without a name, for what a program prints or writes. Unlike a pipe, it never makes the
 * program wait for us. */
#ifndef TARE_PLATFORM_SYSTEM_MEMORY_FILE_H
#define TARE_PLATFORM_SYSTEM_MEMORY_FILE_H

#include "core/base/file.h"

/* Gives a descriptor to close, or -1 after a failure. */
tare_status tare_memory_file_open(int *out);

/* Our children can open it by this. */
tare_path tare_memory_file_path(int file);

/* `content` has text exactly after a success. */
tare_status tare_memory_file_read(tare_buffer *content, int file);

#endif
