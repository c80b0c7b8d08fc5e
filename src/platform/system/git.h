#ifndef TARE_PLATFORM_SYSTEM_GIT_H
#define TARE_PLATFORM_SYSTEM_GIT_H

#include <tare/base.h>

/* Text is empty where it does not apply: no commit yet, or a detached head. */
typedef struct tare_git_state {
    char commit[80], branch[256];
    bool dirty; /* a tracked file differs from the commit */
} tare_git_state;

/* Of the working directory. Outside a repository it is TARE_ERR_UNAVAILABLE. */
tare_status tare_git_read_state(tare_git_state *out);

#endif
