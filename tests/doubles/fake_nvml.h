/* A test double of NVML, for the two devices of fake_cuda.h. NVML lists them in the opposite order
 * to CUDA, and all arrays here are in CUDA's. Link it, or put the build's tests/doubles/ in
 * LD_LIBRARY_PATH. From Python, ctypes.CDLL("libnvidia-ml.so.1") then reaches the functions below.
 *
 * Another process is set up through its environment:
 *
 *     FAKE_NVML_FAIL=PowerUsage:3,Init:9   functions whose name has that part give that error
 *
 * Device N starts with 80 GiB, of which N + 1 GiB are used; 50 + N% load; 1400 + N MHz; 200 + N W
 * of 400 W, at which its energy grows in real time; and 60 + N degrees. */
#ifndef TESTS_FAKE_NVML_H
#define TESTS_FAKE_NVML_H

#include "fake_cuda.h"

#define FAKE_NVML_UUID_0 "GPU-a1b200d4-0000-4a5b-8c7d-0123456789ab" /* it has zero bytes */
#define FAKE_NVML_UUID_1 "GPU-a1ffeedd-ccbb-4a99-8877-665544332211"
#define FAKE_NVML_UUID_MIG "MIG-0f1e2d3c-4b5a-4978-8695-a4b3c2d1e0f1" /* 10 GiB of device 1 */

enum {
    FAKE_NVML_PROCESSES = 200
};

typedef struct fake_nvml_gpu {
    unsigned long long total_bytes, used_bytes;
    unsigned load_percent, megahertz, milliwatts, celsius;
    unsigned model, cores;
    int compute_major, compute_minor;
    bool split; /* by MIG; for device 1, whose own memory then needs privileges to read */
    bool mps;   /* its processes are clients of MPS */
    unsigned process_count;
    struct {
        unsigned pid;
        unsigned long long bytes;
    } processes[FAKE_NVML_PROCESSES];
} fake_nvml_gpu;

/* A test may read and set these while no other thread is in the library. */
extern fake_nvml_gpu fake_nvml_gpus[FAKE_CUDA_DEVICES];

/* These are safe while another thread samples. */
void fake_nvml_reset(void);
/* As FAKE_NVML_FAIL; "" ends the failures. */
void fake_nvml_fail(const char *failures);
void fake_nvml_set_used(int device, unsigned long long bytes);
/* Lists the process, or changes its figure. The device's used memory moves with it. */
void fake_nvml_set_process(int device, unsigned pid, unsigned long long bytes);

#endif
