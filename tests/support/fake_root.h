/* A temporary folder that stands in for /, with a /proc and a /sys that a test writes. */
#ifndef TESTS_FAKE_ROOT_H
#define TESTS_FAKE_ROOT_H

#include <stdio.h>
#include <sys/stat.h>

#include "support.h"

static char root[64];

static int set_up(__attribute__((unused)) void **state)
{
    strcpy(root, "/tmp/tare-root-XXXXXX");
    return !mkdtemp(root);
}

static int remove_below(const char *path)
{
    char full[256];

    snprintf(full, sizeof full, "%s%s", root, path);
    return remove_folder(full);
}

static int tear_down(__attribute__((unused)) void **state)
{
    return remove_below("");
}

/* Makes the folders above it too. */
__attribute__((format(printf, 2, 3))) static void put(const char *path, const char *format, ...)
{
    char full[256];
    va_list arguments;

    snprintf(full, sizeof full, "%s%s", root, path);
    for (char *slash = full + strlen(root); (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(full, 0700);
    }
    FILE *file = fopen(full, "we");
    assert_non_null(file);
    va_start(arguments, format);
    vfprintf(file, format, arguments);
    va_end(arguments);
    fclose(file);
}

#endif
