/* CUDA, through the driver alone, so that a machine with a GPU needs no toolkit. */
#include "platform/device/cuda_clock.h"
#include "support.h"
#include "workbench.h"

/* Spins until the device's nanosecond timer has advanced by its argument. */
static const char spin_ptx[] = ".version 6.3\n"
                               ".target sm_50\n"
                               ".address_size 64\n"
                               ".visible .entry spin(.param .u64 length) {\n"
                               "    .reg .u64 %until, %now;\n"
                               "    .reg .pred %early;\n"
                               "    ld.param.u64 %until, [length];\n"
                               "    mov.u64 %now, %globaltimer;\n"
                               "    add.u64 %until, %until, %now;\n"
                               "again:\n"
                               "    mov.u64 %now, %globaltimer;\n"
                               "    setp.lt.u64 %early, %now, %until;\n"
                               "    @%early bra again;\n"
                               "    ret;\n"
                               "}\n";

/* clang-format off */
#define LAUNCH_FUNCTIONS(X) \
    X(REQUIRED, cuStreamCreate, NULL, tare_cu_result, (void **, unsigned)) \
    X(REQUIRED, cuModuleLoadData, NULL, tare_cu_result, (void **, const void *)) \
    X(REQUIRED, cuModuleGetFunction, NULL, tare_cu_result, (void **, void *, const char *)) \
    X(REQUIRED, cuLaunchKernel, NULL, tare_cu_result, \
      (void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void *, \
       void **, void **))
/* clang-format on */

static struct {
    LAUNCH_FUNCTIONS(TARE_POINTER_FIELD)
} driver;
static void *spin;

static size_t work(void *stream, double seconds)
{
    int64_t length_ns = llround(seconds * 1e9);

    assert_int_equal(
        driver.cuLaunchKernel(spin, 1, 1, 1, 1, 1, 1, 0, stream, (void *[]){&length_ns}, NULL), 0);
    return (size_t)length_ns;
}

/* The kernel's timer may step as coarsely as this. */
static double length_s(size_t number)
{
    return (double)number * 1e-9 - 35e-6;
}

static void *new_stream(void)
{
    const unsigned non_blocking = 1;
    void *stream;

    assert_int_equal(driver.cuStreamCreate(&stream, non_blocking), 0);
    return stream;
}

static void finish(void)
{
    assert_int_equal(tare_cuda.cuCtxSynchronize(), 0);
}

static tare_status open_cuda(tare_clock **out)
{
    static const tare_symbol symbols[] = {LAUNCH_FUNCTIONS(TARE_SYMBOL_ROW)};
    static tare_library library = {"libcuda.so.1", "", symbols, COUNT(symbols), &driver, false};
    void *module;

    tare_status status = tare_clock_open(out, "cuda", NULL);
    if (status != TARE_OK)
        return status;
    print_message("On %s\n", (*out)->model);
    assert_ok(tare_library_load(&library));
    assert_int_equal(tare_cuda.cuCtxPushCurrent_v2(((tare_cuda_clock *)*out)->context), 0);
    assert_int_equal(driver.cuModuleLoadData(&module, spin_ptx), 0);
    assert_int_equal(driver.cuModuleGetFunction(&spin, module, "spin"), 0);
    /* The first launch finishes the loading, which would deadlock behind a gate. */
    work(NULL, 1e-6);
    finish();
    return TARE_OK;
}

const workbench cuda_workbench = {.name = "cuda",
                                  .open = open_cuda,
                                  .work = work,
                                  .length_s = length_s,
                                  .new_stream = new_stream,
                                  .finish = finish,
                                  .many_checkpoints = 1000000,
                                  .sees_other_streams = true};
