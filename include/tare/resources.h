/* What a monitor reads. docs/observe/monitoring.md says where each figure comes from. */
#ifndef TARE_RESOURCES_H
#define TARE_RESOURCES_H

#include <tare/run.h>

TARE_BEGIN_DECLS

/* Rates are over the time since the previous sample, so the first sample has none. */
typedef enum tare_resource {
    TARE_RESOURCE_CPU = 0,          /* cpu_percent; 100 is one core */
    TARE_RESOURCE_MEMORY,           /* memory_bytes, resident, with shared pages counted once */
    TARE_RESOURCE_RSS,              /* rss_bytes, of the largest process */
    TARE_RESOURCE_PROCESSES,        /* processes */
    TARE_RESOURCE_THREADS,          /* threads */
    TARE_RESOURCE_READ,             /* read_bytes_per_second, from storage */
    TARE_RESOURCE_WRITE,            /* write_bytes_per_second */
    TARE_RESOURCE_FAULTS,           /* page_faults_per_second */
    TARE_RESOURCE_MAJOR_FAULTS,     /* major_faults_per_second */
    TARE_RESOURCE_MEMORY_LIMIT,     /* memory_limit_bytes: the cgroup's, or else the machine's */
    TARE_RESOURCE_MEMORY_AVAILABLE, /* memory_available_bytes: what is left under that limit */
    TARE_RESOURCE_CPU_LIMIT,        /* cpu_limit_percent: the cgroup's quota */
    TARE_RESOURCE_CPU_THROTTLED,    /* cpu_throttled_percent: periods in which the quota ran out */
    /* Over several GPUs, memory and power are summed, load and clock averaged, and the
     * temperature is the highest. All but the process memory are device-wide. */
    TARE_RESOURCE_GPU_MEMORY,         /* gpu_memory_bytes */
    TARE_RESOURCE_GPU_PROCESS_MEMORY, /* gpu_process_memory_bytes, held by the tree */
    TARE_RESOURCE_GPU_MEMORY_TOTAL,   /* gpu_memory_total_bytes */
    TARE_RESOURCE_GPU_UTILIZATION,    /* gpu_utilization, in percent */
    TARE_RESOURCE_GPU_CLOCK,          /* gpu_clock, in Hz */
    TARE_RESOURCE_GPU_POWER,          /* gpu_power, in W */
    TARE_RESOURCE_GPU_TEMPERATURE,    /* gpu_temperature, in degrees Celsius */
    TARE_RESOURCE_GPU_THROTTLED,      /* gpu_throttled_percent: the share of GPUs slowed down */
    TARE_RESOURCE_COUNT               /* grows with later releases */
} tare_resource;

/* A resource's name, unit and description. NULL past the last. */
TARE_API const tare_metric_def *tare_resource_def(tare_resource resource);

TARE_END_DECLS

#endif
