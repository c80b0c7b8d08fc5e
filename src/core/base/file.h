/* Paths, and whole files in and out. */
#ifndef TARE_CORE_BASE_FILE_H
#define TARE_CORE_BASE_FILE_H

#include <limits.h>
#include <sys/stat.h>

#include "core/base/buffer.h"

typedef struct tare_path {
    char text[PATH_MAX]; /* empty if it would be too long, so that using it fails */
} tare_path;

/* When its content or its facts last changed, on CLOCK_REALTIME. Unlike the time of modification,
 * copying cannot set it. */
static inline double tare_changed_at_s(const struct stat *file)
{
    return (double)file->st_ctim.tv_sec + 1e-9 * (double)file->st_ctim.tv_nsec;
}

/* An absolute `name` stands by itself. */
tare_path tare_join(const char *folder, const char *name);

/* Appends the file to `content`, and refuses one of more than `limit` bytes. Pipes work too. */
tare_status tare_file_read(tare_buffer *content, const char *path, size_t limit);

/* Readers see the old file or the new one, never a part. Devices and pipes are written in place. */
tare_status tare_file_replace(const char *path, const char *content, size_t length);

/* Makes every folder up to the path's last slash. With `sync`, they survive a power cut. */
tare_status tare_make_parents(const char *path, bool sync);

/* Returns false, with errno set, unless every byte was written. */
bool tare_write_all(int descriptor, const void *bytes, size_t length);

#endif
