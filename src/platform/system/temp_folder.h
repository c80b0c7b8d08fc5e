/* A temporary folder that is removed however this process ends. */
#ifndef TARE_PLATFORM_SYSTEM_TEMP_FOLDER_H
#define TARE_PLATFORM_SYSTEM_TEMP_FOLDER_H

#include <limits.h>
#include <sys/types.h>
#include <tare/base.h>

/* A zeroed one is closed. */
typedef struct tare_temp_folder {
    char path[PATH_MAX]; /* absolute, and as long as any other's */
    pid_t cleaner;
    int line;
} tare_temp_folder;

tare_status tare_temp_folder_open(tare_temp_folder *scratch);
void tare_temp_folder_close(tare_temp_folder *scratch);

#endif
