/* What every tare header shares: the version, errors and the conventions of the API.
 *
 * - A function that can fail returns a tare_status, and tare_last_error() says why. Outputs come
 *   first, and an output handle is NULL after a failure.
 * - A struct whose first field is `size` starts from its _INIT macro. Fields are only ever
 *   appended, so a program keeps working with later releases. Options may be NULL, and in
 *   options zero selects the default.
 * - A number that is not known is NaN, never 0. Units are seconds, bytes and per second.
 * - Text is UTF-8. Nothing passed in is kept after the call, unless the header says so.
 * - Use a handle from one thread at a time. Different handles are independent.
 */
#ifndef TARE_BASE_H
#define TARE_BASE_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TARE_VERSION "0.1.0"

#define TARE_API __attribute__((visibility("default")))

/* clang-format off */
#ifdef __cplusplus
#define TARE_BEGIN_DECLS extern "C" {
#define TARE_END_DECLS }
#else
#define TARE_BEGIN_DECLS
#define TARE_END_DECLS
#endif
/* clang-format on */

TARE_BEGIN_DECLS

typedef enum tare_status {
    TARE_OK = 0,
    TARE_ERR_ARGUMENT = 1,
    TARE_ERR_MEMORY = 2,
    TARE_ERR_UNAVAILABLE = 3, /* no such driver or device on this machine */
    TARE_ERR_DEVICE = 4,
    TARE_ERR_SYSTEM = 5,      /* a file or another resource of the system could not be used */
    TARE_ERR_FORMAT = 6,      /* a file's content is malformed, too large or too new */
    TARE_ERR_WORKLOAD = 7,    /* the code being measured failed */
    TARE_ERR_INTERRUPTED = 8, /* the progress callback asked to stop */
    TARE_ERR_NOT_FOUND = 9    /* no such store, or nothing of that name in it */
} tare_status;

/* Explains this thread's latest failure. Never NULL; valid until its next one. */
TARE_API const char *tare_last_error(void);

/* The version of the library in use, which may be later than TARE_VERSION. */
TARE_API const char *tare_version(void);

/* Long calls that take no callback of their own, such as a bootstrap or a wait for a store, call
 * `go_on` about every 50 ms, on the thread that called them. If it returns false, they fail with
 * TARE_ERR_INTERRUPTED. There is one for the process, and NULL removes it. */
TARE_API void tare_set_interrupt_check(bool (*go_on)(void));

/* Releases text that tare returned through a `char **`. Accepts NULL. */
TARE_API void tare_free(void *text);

TARE_END_DECLS

#endif
