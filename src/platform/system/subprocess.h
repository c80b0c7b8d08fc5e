/* Running a program that is not being measured, such as git or a build. */
#ifndef TARE_PLATFORM_SYSTEM_SUBPROCESS_H
#define TARE_PLATFORM_SYSTEM_SUBPROCESS_H

#include "core/base/buffer.h"

typedef struct tare_subprocess {
    const char *name;               /* for errors */
    const char *directory;          /* or NULL */
    const char *const *environment; /* as for a tare_command */
    double timeout_s;               /* 0 for none */
    bool show_output;               /* on standard error */
    /* As for a launch. */
    bool (*keep_waiting)(void *context);
    void *context;
} tare_subprocess;

/* `words` ends in NULL. `output`, if not NULL, gets the standard output, and has text exactly after
 * a success. A program that fails is TARE_ERR_WORKLOAD. Nothing that it started outlives it. */
tare_status tare_subprocess_run(tare_buffer *output, const tare_subprocess *subprocess,
                                const char *const *words);

#endif
