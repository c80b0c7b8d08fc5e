/* cmocka, with the assertions that it lacks. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <ftw.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tare/tare.h>

#include <cmocka.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* A test that takes no cmocka state. */
#define TEST(name) static void name(__attribute__((unused)) void **state)

/* cmocka's own comparison rounds to float and lets NaN pass. */
#define assert_near(actual, expected, tolerance)                          \
    do {                                                                  \
        double found_ = (actual), wanted_ = (expected);                   \
        if (!(fabs(found_ - wanted_) <= (tolerance)))                     \
            fail_msg("%s is %.17g, not %.17g", #actual, found_, wanted_); \
    } while (0)

#define assert_contains(text, part)                                         \
    do {                                                                    \
        const char *text_ = (text);                                         \
        if (!text_ || !strstr(text_, part))                                 \
            fail_msg("\"%s\" is not in: %s", part, text_ ? text_ : "NULL"); \
    } while (0)

#define assert_ok(call)                                   \
    do {                                                  \
        if ((call) != TARE_OK)                            \
            fail_msg("%s: %s", #call, tare_last_error()); \
    } while (0)

#define assert_fails(call, status, part)          \
    do {                                          \
        assert_int_equal(call, status);           \
        assert_contains(tare_last_error(), part); \
    } while (0)

/* An empty Run that counts as having its environment, so that no test waits for git. */
static inline tare_run *new_run(void)
{
    tare_run *run;

    assert_ok(tare_run_new(&run));
    assert_ok(tare_map_set(tare_run_environment(run), "tare_version", "test"));
    return run;
}

static inline const tare_metric *metric_of(const tare_run *run, size_t point, const char *name)
{
    const tare_metric *metric = tare_point_metric(tare_run_point_at(run, point), name);

    assert_non_null(metric);
    return metric;
}

static inline int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *at)
{
    (void)facts, (void)kind, (void)at;
    return remove(path);
}

static inline int remove_folder(const char *path)
{
    return nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

#endif
