/* NVML's readings, against its double. */
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fake_nvml.h"
#include "support.h"

#define GiB 1073741824.0

static tare_gpus *gpus;

static int set_up(__attribute__((unused)) void **state)
{
    fake_nvml_reset();
    return unsetenv("CUDA_VISIBLE_DEVICES") || unsetenv("CUDA_DEVICE_ORDER");
}

static int tear_down(__attribute__((unused)) void **state)
{
    tare_gpus_close(gpus);
    gpus = NULL;
    return 0;
}

static tare_status open_visible(const char *list)
{
    tare_gpus_close(gpus);
    setenv("CUDA_VISIBLE_DEVICES", list, true);
    return tare_gpus_open(&gpus, NULL);
}

static double reading(size_t index, tare_gpu_reading which)
{
    double value;

    assert_ok(tare_gpus_read(&value, gpus, index, which));
    return value;
}

TEST(visible_devices_pick_gpus_in_cudas_order_and_not_nvmls)
{
    static const struct {
        const char *list;
        size_t count;
        const char *first;
    } cases[] = {{"0,1", 2, FAKE_NVML_UUID_0},      {"1", 1, FAKE_NVML_UUID_1},
                 {"1,0", 2, FAKE_NVML_UUID_1},      {FAKE_NVML_UUID_0, 1, FAKE_NVML_UUID_0},
                 {"GPU-a1ff", 1, FAKE_NVML_UUID_1}, {"1,7,0", 1, FAKE_NVML_UUID_1}};
    static const char *const nothing[] = {"", "-1", "2", "GPU-a1", "0,0"};

    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_ok(open_visible(cases[i].list));
        assert_int_equal(tare_gpus_count(gpus), cases[i].count);
        assert_string_equal(tare_gpus_at(gpus, 0)->uuid, cases[i].first);
        assert_near(reading(0, TARE_GPU_MEMORY_USED),
                    strcmp(cases[i].first, FAKE_NVML_UUID_0) == 0 ? GiB : 2 * GiB, 0);
    }
    for (size_t i = 0; i < COUNT(nothing); i++)
        assert_fails(open_visible(nothing[i]), TARE_ERR_UNAVAILABLE, "selects no GPU");
}

TEST(unlike_gpus_go_fastest_first_and_say_that_this_is_a_guess)
{
    fake_nvml_gpus[1].model = 1;
    fake_nvml_gpus[1].cores *= 2;
    assert_ok(open_visible("0"));
    assert_string_equal(tare_gpus_at(gpus, 0)->uuid, FAKE_NVML_UUID_1);
    assert_true(tare_gpus_at(gpus, 0)->index_is_guessed);

    setenv("CUDA_DEVICE_ORDER", "PCI_BUS_ID", true);
    assert_ok(open_visible("0"));
    assert_string_equal(tare_gpus_at(gpus, 0)->uuid, FAKE_NVML_UUID_0);
    assert_false(tare_gpus_at(gpus, 0)->index_is_guessed);
}

TEST(each_reading_is_in_base_units_and_fails_alone)
{
    static const struct {
        tare_gpu_reading reading;
        double value;
        const char *failure;
    } cases[] = {{TARE_GPU_MEMORY_TOTAL, 80 * GiB, "MemoryInfo:4"},
                 {TARE_GPU_LOAD, 0.5, "UtilizationRates:3"},
                 {TARE_GPU_CLOCK, 1400e6, "GetClockInfo:3"},
                 {TARE_GPU_POWER, 200, "PowerUsage:15"},
                 {TARE_GPU_POWER_LIMIT, 400, "PowerLimit:3"},
                 {TARE_GPU_TEMPERATURE, 60, "Temperature:3"},
                 {TARE_GPU_THROTTLING, 4, "Reasons:3"},
                 /* The double has an A100's cores and bus, whose data sheet gives these. */
                 {TARE_GPU_PEAK_FLOPS, 19.5e12, "NumGpuCores:3"},
                 {TARE_GPU_PEAK_BANDWIDTH, 2039e9, "BusWidth:3"}};
    double value;

    assert_ok(open_visible("0"));
    fake_nvml_reasons[0] = 0x1 | 0x4;
    for (size_t failing = 0; failing < COUNT(cases); failing++) {
        fake_nvml_fail(cases[failing].failure);
        assert_fails(tare_gpus_read(&value, gpus, 0, cases[failing].reading), TARE_ERR_UNAVAILABLE,
                     "NVML could not");
        assert_true(isnan(value));
        for (size_t i = 0; i < COUNT(cases); i++) {
            if (i != failing)
                assert_near(reading(0, cases[i].reading) / cases[i].value, 1, 1e-3);
        }
    }
}

TEST(a_mig_instance_has_its_own_memory_and_its_boards_power)
{
    assert_ok(open_visible(FAKE_NVML_UUID_MIG));
    assert_near(reading(0, TARE_GPU_MEMORY_TOTAL), 10 * GiB, 0);
    assert_near(reading(0, TARE_GPU_POWER), 201, 1e-9);
}

TEST(a_gpu_that_mig_splits_stands_for_its_instance)
{
    static const char *const lists[] = {"0,1", "0," FAKE_NVML_UUID_1};

    fake_nvml_gpus[1].split = true;
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) {
        assert_ok(open_visible(lists[i]));
        assert_string_equal(tare_gpus_at(gpus, 1)->uuid, FAKE_NVML_UUID_MIG);
        assert_near(reading(1, TARE_GPU_MEMORY_TOTAL), 10 * GiB, 0);
    }
    tare_gpus_close(gpus);
    assert_ok(tare_gpus_open(&gpus, &(tare_gpus_options){sizeof(tare_gpus_options), "all"}));
    assert_string_equal(tare_gpus_at(gpus, 1)->uuid, FAKE_NVML_UUID_MIG);
}

TEST(the_drivers_reserve_is_not_free)
{
    assert_ok(open_visible("0"));
    assert_near(reading(0, TARE_GPU_MEMORY_FREE), 79 * GiB - 500 * 0x1p20, 0);
    fake_nvml_fail("MemoryInfo_v2:13");
    assert_near(reading(0, TARE_GPU_MEMORY_FREE), 79 * GiB - 500 * 0x1p20, 0);
}

TEST(a_client_of_mps_has_its_memory)
{
    double bytes;

    fake_nvml_gpus[0].mps = true;
    fake_nvml_set_process(0, 7, 4096);
    assert_ok(open_visible("0"));
    assert_ok(tare_gpus_read_processes(&bytes, gpus, 0, &(int){7}, 1));
    assert_near(bytes, 4096, 0);
}

TEST(a_process_that_nvml_does_not_list_has_unknown_memory)
{
    int pids[] = {5, 150};
    double bytes;

    assert_ok(open_visible("0"));
    fake_nvml_set_process(0, 4242, 1000);
    assert_fails(tare_gpus_read_processes(&bytes, gpus, 0, pids, 2), TARE_ERR_UNAVAILABLE,
                 "container");
    assert_true(isnan(bytes));

    for (unsigned pid = 1; pid <= 150; pid++)
        fake_nvml_set_process(0, pid, pid);
    assert_ok(tare_gpus_read_processes(&bytes, gpus, 0, pids, 2));
    assert_near(bytes, 155, 0);
}

TEST(a_forked_child_starts_nvml_again)
{
    int status;
    double watts;

    assert_ok(open_visible("1"));
    pid_t child = fork();
    if (child == 0)
        _exit(tare_gpus_read(&watts, gpus, 0, TARE_GPU_POWER) != TARE_OK ||
              fabs(watts - 201) > 1e-9);
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
    assert_null(dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD));
}

TEST(a_monitor_pools_the_gpus_and_warns_of_throttling)
{
    tare_monitor_options options = {.size = sizeof options, .gpus = true};
    tare_run *run = new_run();
    tare_monitor *monitor;
    tare_point *point;

    fake_nvml_reasons[1] = 0x20;
    fake_nvml_fail("Temperature:3");
    assert_ok(tare_monitor_open(&monitor, &options));
    assert_ok(tare_monitor_sample(monitor));
    fake_nvml_set_used(0, 0);
    usleep(20000);
    assert_ok(tare_monitor_stop(monitor));
    assert_ok(tare_run_add_monitor(&point, run, "job", monitor));

    assert_near(metric_of(run, 0, "peak_gpu_memory_bytes")->value, 3 * GiB, 0);
    assert_near(metric_of(run, 0, "gpu_utilization")->value, 50.5, 1e-9);
    assert_near(metric_of(run, 0, "gpu_power")->value, 401, 1e-9);
    assert_true(metric_of(run, 0, "gpu_energy")->value >= 401 * 0.019);
    assert_contains(tare_run_metric_def(run, "peak_gpu_memory_bytes")->description, "device-wide");
    assert_contains(tare_map_get(tare_point_unavailable(point), "gpu_temperature"),
                    "Not Supported");
    assert_contains(tare_map_get(tare_point_unavailable(point), "peak_gpu_process_memory_bytes"),
                    "container");
    assert_contains(tare_point_warning_at(point, 0), "slowed by heat");
    tare_monitor_close(monitor);
    tare_run_free(run);
}

static int take_gpu_memory(void *calls)
{
    fake_nvml_set_process(0, getpid(), ++*(unsigned *)calls * (8ULL << 20));
    return 0;
}

TEST(a_memory_analysis_sees_a_leak_on_a_gpu)
{
    tare_memory_options options = {.size = sizeof options, .calls = 8};
    tare_memory_analysis *analysis;
    unsigned calls = 0;

    take_gpu_memory(&calls);
    assert_ok(tare_analyze_memory(&analysis, take_gpu_memory, &calls, &options));
    const tare_memory_pool *pool = tare_memory_pool_at(analysis, 1);
    assert_string_equal(pool->name, "cuda:0");
    assert_int_equal(pool->trend, TARE_MEMORY_LEAK);
    assert_near(pool->growth_bytes.estimate, 8 << 20, 1);
    assert_false(pool->peaks_are_exact);
    assert_null(tare_memory_pool_at(analysis, 2));
    tare_memory_analysis_free(analysis);
}

TEST(advice_follows_the_compute_capability)
{
    tare_advice advice = TARE_ADVICE_INIT;

    assert_ok(tare_advise(&advice, NULL, NULL));
    assert_string_equal(advice.precision, "bfloat16");
    /* An A100 does 312 TFLOP/s on 2,039 GB/s. */
    assert_near(advice.critical_batch_size, 153, 1);

    fake_nvml_gpus[1].compute_major = 7;
    fake_nvml_fail("BusWidth:3");
    assert_ok(tare_advise(&advice, "cuda:1", NULL));
    assert_string_equal(advice.precision, "float16");
    assert_true(isnan(advice.critical_batch_size));
    assert_contains(advice.critical_batch_size_basis, "unknown: NVML could not");
    assert_fails(tare_advise(&advice, "cuda:2", NULL), TARE_ERR_UNAVAILABLE, "no cuda:2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(visible_devices_pick_gpus_in_cudas_order_and_not_nvmls,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(unlike_gpus_go_fastest_first_and_say_that_this_is_a_guess,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(each_reading_is_in_base_units_and_fails_alone, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_mig_instance_has_its_own_memory_and_its_boards_power,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_gpu_that_mig_splits_stands_for_its_instance, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(the_drivers_reserve_is_not_free, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_client_of_mps_has_its_memory, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_process_that_nvml_does_not_list_has_unknown_memory,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_forked_child_starts_nvml_again, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_monitor_pools_the_gpus_and_warns_of_throttling, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_memory_analysis_sees_a_leak_on_a_gpu, set_up, tear_down),
        cmocka_unit_test_setup_teardown(advice_follows_the_compute_capability, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
