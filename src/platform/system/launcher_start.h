#ifndef TARE_PLATFORM_SYSTEM_LAUNCHER_START_H
#define TARE_PLATFORM_SYSTEM_LAUNCHER_START_H

#include <sys/types.h>
#include <tare/base.h>

/* Starts the embedded launcher with `channel` as its standard input. */
tare_status tare_launcher_start(pid_t *out, int channel);

#endif
