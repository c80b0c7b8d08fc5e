/* A temporary folder that is removed however this process ends. */
#ifndef TARE_PLATFORM_SYSTEM_TEMP_FOLDER_H
#define TARE_PLATFORM_SYSTEM_TEMP_FOLDER_H

#include <limits.h>
#include <sys/types.h>
#include <tare/base.h>

/* A zeroed one is closed. */
typedef struct tare_scratch {
    char path[PATH_MAX]; /* absolute, and as long as any other's */
    pid_t janitor;
    int line;
} tare_scratch;

tare_status tare_scratch_open(tare_scratch *scratch);
void tare_scratch_close(tare_scratch *scratch);

#endif
