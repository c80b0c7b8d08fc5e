/* The machine's facts, on a scripted /proc and /sys, and the kernels that measure it. */
#include <unistd.h>

#include "fake_root.h"
#include "observe/machine/advice.h"
#include "observe/machine/kernels.h"
#include "observe/machine/noise.h"

TEST(every_kernel_does_the_work_that_it_is_credited_with)
{
    _Alignas(64) static float values[4 * TARE_KERNEL_BLOCK];
    const tare_kernels *kernels;
    double sum = 0;

    for (size_t i = 0; i < COUNT(values); i++)
        sum += values[i] = (float)i;
    for (size_t i = 0; (kernels = tare_kernels_at(i)); i++) {
        double starts = (double)(kernels->lanes * kernels->chains * (kernels->chains + 1)) / 2;
        assert_near(kernels->compound(10, 1), 1024 * starts, 0);
        assert_near(kernels->sum(values, COUNT(values)), sum, 0);
    }
}

static void put_cache(int index, int level, const char *type, const char *size)
{
    static const char *const files[] = {"level", "type", "size", "shared_cpu_list"};
    const char *texts[] = {(char[]){(char)('0' + level), 0}, type, size, "0-255"};
    cpu_set_t allowed;
    char path[128];

    sched_getaffinity(0, sizeof allowed, &allowed);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        for (size_t i = 0; CPU_ISSET(cpu, &allowed) && i < COUNT(files); i++) {
            snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%d/cache/index%d/%s", cpu,
                     index, files[i]);
            put(path, "%s\n", texts[i]);
        }
    }
}

TEST(advice_follows_the_instruction_sets_and_the_ridge_point)
{
    tare_advice advice = TARE_ADVICE_INIT;
    tare_processor processor;

    put("/proc/cpuinfo", "processor\t: 0\nflags\t\t: fpu avx2 avx512_bf16x\n");
    put_cache(0, 1, "Data", "48K");
    put_cache(1, 1, "Instruction", "32K");
    put_cache(2, 2, "Unified", "2M");
    tare_read_processor(&processor, root);
    assert_string_equal(processor.instruction_sets, "avx2");
    assert_near(processor.cache_bytes[0], 48 << 10, 0);
    assert_near(processor.all_last_caches_bytes, 2 << 20, 0);
    assert_true(isnan(processor.cache_bytes[2]));
    tare_advise_cpu(&advice, &processor, 10);
    assert_string_equal(advice.precision, "float32");
    assert_near(advice.critical_batch_size, 20, 0);

    put("/proc/cpuinfo", "processor\t: 0\nflags\t\t: amx_bf16\n");
    tare_read_processor(&processor, root);
    tare_advise_cpu(&advice, &processor, NAN);
    assert_string_equal(advice.precision, "bfloat16");
    assert_contains(advice.critical_batch_size_basis, "unknown");
}

TEST(noise_has_remedies_and_a_quiet_machine_none)
{
    tare_run *run = new_run();
    tare_noise noise;

    put("/proc/stat", "cpu  100 0 0 5000 50 0 0 10 0 0\n");
    tare_cpu_ticks before = tare_read_cpu_ticks(root);
    put("/proc/stat", "cpu  180 0 0 9000 70 0 0 30 0 0\n");
    put("/sys/devices/system/cpu/intel_pstate/no_turbo", "0\n");
    tare_read_noise(&noise, root);
    noise.load_per_cpu = 0;
    noise.steal = tare_steal_between(before, tare_read_cpu_ticks(root));
    assert_ok(tare_add_noise_point(run, &noise));
    assert_contains(tare_point_warning_at(tare_run_point_at(run, 0), 0),
                    "gave 20% of the busy time");
    assert_contains(tare_point_warning_at(tare_run_point_at(run, 0), 1), "no_turbo");

    assert_ok(tare_add_noise_point(run, &(tare_noise){.jitter = 0.01}));
    assert_null(tare_point_warning_at(tare_run_point_at(run, 1), 0));
    tare_run_free(run);
}

TEST(padding_reports_its_cost_and_keeps_to_a_limit)
{
    size_t image[] = {224, 224, 3}, bounded[] = {224, 224, 3};
    double growth;

    assert_ok(tare_pad_shape(&growth, image, 3, 64, 0));
    assert_memory_equal(image, ((size_t[]){224, 256, 64}), sizeof image);
    assert_near(growth, 256 * 64 / (224 * 3.0), 1e-12);
    assert_ok(tare_pad_shape(&growth, bounded, 3, 64, 1.25));
    assert_memory_equal(bounded, ((size_t[]){224, 256, 3}), sizeof bounded);
    assert_fails(tare_pad_shape(&growth, (size_t[]){SIZE_MAX}, 1, 64, 0), TARE_ERR_ARGUMENT,
                 "too long");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(every_kernel_does_the_work_that_it_is_credited_with, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(advice_follows_the_instruction_sets_and_the_ridge_point,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(noise_has_remedies_and_a_quiet_machine_none, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(padding_reports_its_cost_and_keeps_to_a_limit, set_up,
                                        tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
