#include "measure/runner/self_timed.h"

#include <elf.h>
#include <string.h>

#include "core/base/file.h"
#include "core/base/number.h"

enum {
    LARGEST_SEARCHED = 64 << 20
};

/* Such as --benchmark_min_time=1000x. */
static bool has_fixed_work(const char *line)
{
    static const char flag[] = "--benchmark_min_time=";
    const char *value = strstr(line, flag);

    value = value ? value + strlen(flag) : "";
    return value[strspn(value, "0123456789")] == 'x' || strstr(line, "--benchmark_list_tests");
}

bool tare_is_self_timed(const char *line, const char *messages)
{
    const char *heading = strstr(messages, "Run on (");

    return !has_fixed_work(line) &&
           (strstr(line, " --benchmark_") || strstr(line, " --benchmark-only") ||
            (heading && strstr(heading, " MHz CPU")));
}

/* Only a path can be a program that the user has built. */
bool tare_may_be_self_timed(const char *line, const char *directory)
{
    char symbol[64];
    tare_buffer content = {0};
    char word[PATH_MAX];
    size_t length;

    /* The mangled name is put together here, or any program with tare in it would match. */
    tare_format(symbol, sizeof symbol, "benchmark%dRunSpecifiedBenchmarks", 22);
    while ((length = strcspn(line, " ")) > strcspn(line, "="))
        line += length + strspn(line + length, " ");
    tare_format(word, sizeof word, "%.*s", (int)length, line);
    bool found = strchr(word, '/') && !has_fixed_work(line) &&
                 tare_file_read(&content, tare_join(directory ? directory : ".", word).text,
                                LARGEST_SEARCHED) == TARE_OK &&
                 strncmp(content.text, ELFMAG, SELFMAG) == 0 &&
                 memmem(content.text, content.length, symbol, strlen(symbol));
    tare_buffer_clear(&content);
    return found;
}
