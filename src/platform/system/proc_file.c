#include "platform/system/proc_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "core/base/number.h"

__attribute__((format(printf, 1, 0))) static int open_path(const char *format, va_list arguments)
{
    char path[PATH_MAX];

    if (tare_vformat(path, sizeof path, format, arguments) < (int)sizeof path)
        return open(path, O_RDONLY | O_CLOEXEC);
    errno = ENAMETOOLONG;
    return -1;
}

static bool read_start(char *text, size_t size, int file)
{
    ssize_t length = file < 0 ? -1 : pread(file, text, size - 1, 0);

    text[length < 0 ? 0 : length] = '\0';
    return length >= 0;
}

bool tare_proc_read(char *text, size_t size, const char *path_format, ...)
{
    va_list arguments;
    va_start(arguments, path_format);
    int file = open_path(path_format, arguments);
    va_end(arguments);

    bool done = read_start(text, size, file);
    tare_proc_close(&file);
    return done;
}

bool tare_proc_reread(char *text, size_t size, int *file, const char *path_format, ...)
{
    if (*file < 0) {
        va_list arguments;
        va_start(arguments, path_format);
        *file = open_path(path_format, arguments);
        va_end(arguments);
    }
    return read_start(text, size, *file);
}

void tare_proc_close(int *file)
{
    int cause = errno;

    if (*file >= 0)
        close(*file);
    *file = -1;
    errno = cause;
}

double tare_proc_take(const char **cursor)
{
    const char *next = *cursor;
    uint64_t number = 0;

    while (*next == ' ' || *next == '\t')
        next++;
    bool negative = *next == '-';
    next += negative;
    if (*next < '0' || *next > '9')
        return NAN;
    for (; *next >= '0' && *next <= '9'; next++)
        number = 10 * number + (uint64_t)(*next - '0');
    *cursor = next;
    return negative ? -(double)number : (double)number;
}

double tare_proc_field(const char *text, const char *key)
{
    for (const char *found = text; (found = strstr(found, key)); found++) {
        const char *rest = found + strlen(key);
        if (found > text && found[-1] != '\n')
            continue;
        double number = tare_proc_take(&rest);
        if (!isnan(number))
            return strncmp(rest, " kB", 3) == 0 ? 1024 * number : number;
    }
    return NAN;
}
