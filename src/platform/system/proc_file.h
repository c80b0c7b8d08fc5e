/* The small text files of /proc and of cgroups. Nothing here allocates or sets the last error. */
#ifndef TARE_PLATFORM_SYSTEM_PROC_FILE_H
#define TARE_PLATFORM_SYSTEM_PROC_FILE_H

#include "core/base/error.h"

/* Reads as much as fits, zero-terminated. Returns false with errno set. */
bool tare_proc_read(char *text, size_t size, const char *path_format, ...) TARE_PRINTF(3);

/* The same for a file that is read often: rereading costs a fraction of opening. `*file` starts
 * as -1 and is left open. */
bool tare_proc_reread(char *text, size_t size, int *file, const char *path_format, ...)
    TARE_PRINTF(4);
void tare_proc_close(int *file);

/* Steps over blanks and a whole number. NaN, without a step, if none is next. */
double tare_proc_take(const char **cursor);

/* The number on the line that starts with `key`, in bytes if it is in kB. NaN without one. */
double tare_proc_field(const char *text, const char *key);

#endif
