/* OpenCL, on its first device. */
#include "opencl_spin.h"
#include "platform/device/opencl_driver.h"
#include "support.h"
#include "workbench.h"

#define SAME(name) _Static_assert(TARE_##name == (name), #name)
SAME(CL_DEVICE_TYPE_ALL);
SAME(CL_COMPLETE);
SAME(CL_MEM_READ_WRITE);
SAME(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
SAME(CL_QUEUE_PROFILING_ENABLE);
SAME(CL_DEVICE_MAX_MEM_ALLOC_SIZE);
SAME(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
SAME(CL_DEVICE_PROFILING_TIMER_RESOLUTION);
SAME(CL_DEVICE_NAME);
SAME(CL_QUEUE_CONTEXT);
SAME(CL_QUEUE_DEVICE);
SAME(CL_QUEUE_PROPERTIES);
SAME(CL_EVENT_COMMAND_EXECUTION_STATUS);
SAME(CL_PROFILING_COMMAND_END);

static spinner spin;
static cl_command_queue queues[8]; /* the first is the clock's */
static size_t queue_count;
static cl_event works[64];

static size_t work(void *stream, double seconds)
{
    static size_t count;
    size_t number = count++ % COUNT(works);

    if (works[number])
        CL_CHECK(clReleaseEvent(works[number]));
    works[number] = spin_for(&spin, stream ? stream : queues[0], seconds);
    return number;
}

static double length_s(size_t number)
{
    return spun_s(works[number]);
}

static cl_command_queue new_queue(cl_command_queue_properties properties)
{
    cl_int result;
    cl_command_queue queue = clCreateCommandQueue(spin.context, spin.device, properties, &result);

    CL_CHECK(result);
    return queue;
}

static void *new_stream(void)
{
    assert_true(queue_count < COUNT(queues));
    return queues[queue_count++] = new_queue(CL_QUEUE_PROFILING_ENABLE);
}

static void finish(void)
{
    for (size_t i = 0; i < queue_count; i++)
        CL_CHECK(clFinish(queues[i]));
}

TEST(queues_that_cannot_be_timed_are_refused)
{
    tare_timer_options options = TARE_TIMER_OPTIONS_INIT;
    tare_timer *timer;
    tare_clock *clock;
    cl_command_queue unprofiled = new_queue(0);

    assert_fails(tare_clock_open(&clock, "opencl", unprofiled), TARE_ERR_ARGUMENT, "PROFILING");
    assert_fails(tare_clock_open(&clock, "opencl:99", NULL), TARE_ERR_UNAVAILABLE, "no opencl:99");
    options.device = "opencl"; /* with a context of its own */
    assert_ok(tare_timer_open(&timer, &options));
    assert_string_equal(tare_timer_device(timer), "opencl:0");
    assert_fails(tare_timer_start(timer, queues[0]), TARE_ERR_ARGUMENT,
                 "another device or context");
    tare_timer_close(timer);
    CL_CHECK(clReleaseCommandQueue(unprofiled));
}

static int run_own_tests(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(queues_that_cannot_be_timed_are_refused)};

    return cmocka_run_group_tests_name("opencl", tests, NULL, NULL);
}

static tare_status open_opencl(tare_clock **out)
{
    tare_status status = tare_clock_open(out, "opencl", NULL);

    if (status == TARE_OK) {
        queues[queue_count++] = tare_clock_stream(*out);
        spin = new_spinner(queues[0]);
    }
    return status;
}

const workbench opencl_workbench = {.name = "opencl",
                                    .open = open_opencl,
                                    .work = work,
                                    .length_s = length_s,
                                    .new_stream = new_stream,
                                    .finish = finish,
                                    .many_checkpoints = 30000,
                                    .run_own_tests = run_own_tests};
