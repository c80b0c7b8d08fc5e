#include "platform/system/memory_file.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/base/number.h"

tare_status tare_memory_file_open(int *out)
{
    *out = memfd_create("tare-output", MFD_CLOEXEC);
    return *out >= 0 ? TARE_OK
                     : tare_fail(TARE_ERR_SYSTEM, "cannot make room for a program's output: %s",
                                 strerror(errno));
}

tare_path tare_memory_file_path(int file)
{
    tare_path path;

    tare_format(path.text, sizeof path.text, "/proc/%d/fd/%d", getpid(), file);
    return path;
}

tare_status tare_memory_file_read(tare_buffer *content, int file)
{
    char chunk[16384];
    ssize_t length;

    tare_buffer_add(content, "");
    for (off_t at = 0; (length = pread(file, chunk, sizeof chunk, at)) > 0; at += length)
        tare_buffer_add_bytes(content, chunk, (size_t)length);
    if (!content->failed)
        return TARE_OK;
    tare_buffer_clear(content);
    return tare_fail_memory();
}
