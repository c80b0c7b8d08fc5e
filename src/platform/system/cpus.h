/* Which CPUs a thread may run on. */
#ifndef TARE_PLATFORM_SYSTEM_CPUS_H
#define TARE_PLATFORM_SYSTEM_CPUS_H

#include <sched.h>

#include "core/base/buffer.h"

/* Writes a set as Linux does: "0-3,8". */
void tare_cpus_format(tare_buffer *out, const cpu_set_t *cpus);

/* How many cores' worth a process may use, by its affinity and any quota. 0 once it is gone. */
double tare_cores_of(int pid);

/* Confines the calling thread to a list in that form, and gives back the set it had. */
tare_status tare_cpus_pin(cpu_set_t *previous, const char *list);

#endif
