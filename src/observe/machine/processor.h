/* What the kernel says of the CPUs that the calling thread may use. */
#ifndef TARE_OBSERVE_MACHINE_PROCESSOR_H
#define TARE_OBSERVE_MACHINE_PROCESSOR_H

#include <sched.h>

#include "core/base/error.h"

enum {
    TARE_CACHE_LEVELS = 3
};

/* NaN is unknown. */
typedef struct tare_processor {
    cpu_set_t allowed;
    size_t threads;             /* that can be kept busy: the CPUs, or fewer under a quota */
    char instruction_sets[256]; /* those that matter to ML, as Linux names them, between spaces */
    double cache_bytes[TARE_CACHE_LEVELS]; /* for data, as the first CPU sees them */
    double cache_line_bytes;
    double last_cache_bytes, all_last_caches_bytes; /* of the first CPU, and of all together */
} tare_processor;

/* `root` is put before every path: "" outside tests. */
void tare_read_processor(tare_processor *out, const char *root);

bool tare_processor_has(const tare_processor *processor, const char *instruction_set);

#endif
