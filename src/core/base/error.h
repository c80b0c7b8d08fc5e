/* Reporting a failure to the caller. */
#ifndef TARE_CORE_BASE_ERROR_H
#define TARE_CORE_BASE_ERROR_H

#include <tare/base.h>

#define TARE_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define TARE_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Room for a long command line and the end of its standard error. */
enum {
    TARE_ERROR_SIZE = 4096
};

/* Sets this thread's message. The arguments may include tare_last_error(), to add context. */
void tare_set_error(const char *format, ...) TARE_PRINTF(1);

/* Macros, so that static analysis sees which status comes back. */
#define tare_fail(status, ...) (tare_set_error(__VA_ARGS__), (status))
#define tare_fail_memory() tare_fail(TARE_ERR_MEMORY, "out of memory")

/* Passes a failure on. For functions that hold nothing to release. */
#define TARE_TRY(call)              \
    do {                            \
        tare_status tried = (call); \
        if (tried != TARE_OK)       \
            return tried;           \
    } while (0)

/* Refuses a NULL argument of a public function. */
#define TARE_REQUIRE(pointer)                                                          \
    do {                                                                               \
        if (!(pointer))                                                                \
            return tare_fail(TARE_ERR_ARGUMENT, "%s: %s is NULL", __func__, #pointer); \
    } while (0)

/* For a long loop to call at each step. See tare_set_interrupt_check. */
tare_status tare_check_interrupt(void);

#endif
