/* Sampling a process tree and its cgroups, on a scripted /proc and at scripted times. */
#include <unistd.h>

#include "core/base/random.h"
#include "fake_root.h"
#include "observe/monitor/sample_log.h"
#include "observe/monitor/sampler.h"

#define MiB 1048576.0

typedef struct process {
    int pid, parent;
    long ticks, reaped_ticks, faults, born;
    long rss_mib, mark_mib, shared_mib, sharers;
    long file_mib, file_sharers; /* on top of `rss_mib` */
} process;

static tare_sampler sampler;
static int newest_pid;

static const char *path_of(int pid, const char *file)
{
    static char path[64];

    snprintf(path, sizeof path, "/proc/%d/%s", pid, file);
    return path;
}

static void publish(process self)
{
    long anonymous = self.rss_mib << 10, shared = self.shared_mib << 10;
    long file = self.file_mib << 10, rss = anonymous + file;
    long file_part = file ? file / self.file_sharers : 0;

    newest_pid = self.pid > newest_pid ? self.pid : newest_pid;
    put("/proc/loadavg", "0.00 0.00 0.00 1/9 %d\n", newest_pid);
    put(path_of(self.pid, "stat"),
        "%d (a) 1 (b) S %d 0 0 0 0 0 %ld 0 0 0 %ld 0 %ld 0 20 0 2 0 %ld 4096 %ld"
        " 0 0 0 0 0 0 0 0 0 0 0 0 0 17 0\n",
        self.pid, self.parent, self.faults, self.ticks, self.reaped_ticks, self.born,
        rss * 1024 / getpagesize());
    put(path_of(self.pid, "status"),
        "VmHWM:\t%ld kB\nVmRSS:\t%ld kB\nRssAnon:\t%ld kB\nRssFile:\t%ld kB\n",
        self.mark_mib ? self.mark_mib << 10 : rss, rss, anonymous, file);
    put(path_of(self.pid, "smaps_rollup"),
        "Rss: %ld kB\nPss: %ld kB\nPss_File: %ld kB\nPrivate_Clean: 0 kB\n"
        "Private_Dirty: %ld kB\nAnonymous: %ld kB\n",
        rss, anonymous - shared + (shared ? shared / self.sharers : 0) + file_part, file_part,
        anonymous - shared, anonymous);
}

static void begin(process first)
{
    tare_monitor_options options = {.size = sizeof options, .pid = first.pid, .interval_s = 1};

    newest_pid = 0;
    publish(first);
    assert_ok(tare_sampler_open(&sampler, root, &options));
}

static double sample(double time_s, tare_resource resource)
{
    assert_ok(tare_sampler_read(&sampler, time_s, false));
    return sampler.sample.values[resource];
}

static double cpu_ticks(void)
{
    return sampler.tree.usage.of[TARE_USE_CPU_S] * (double)sysconf(_SC_CLK_TCK);
}

TEST(shared_pages_count_once_and_strangers_not_at_all)
{
    begin((process){10, 1, .rss_mib = 100});
    publish((process){10, 1, .rss_mib = 100, .shared_mib = 100, .sharers = 5});
    for (int pid = 11; pid < 15; pid++)
        publish((process){pid, 10, .rss_mib = 150, .shared_mib = 100, .sharers = 5});
    publish((process){15, 1, .rss_mib = 999});
    assert_near(sample(1, TARE_RESOURCE_MEMORY), 300 * MiB, 0);
    assert_near(sampler.sample.values[TARE_RESOURCE_RSS], 150 * MiB, 0);
    assert_near(sampler.sample.values[TARE_RESOURCE_THREADS], 10, 0);

    /* While nothing changes, the costly file is left alone. */
    put(path_of(11, "smaps_rollup"), "%s", "");
    assert_near(sample(2, TARE_RESOURCE_MEMORY), 300 * MiB, 0);
    assert_false(sampler.tree.memory.sharing_unknown);
    tare_sampler_close(&sampler);
}

TEST(a_library_counts_whole_though_strangers_map_it_too)
{
    begin((process){10, 1, .rss_mib = 100, .file_mib = 400, .file_sharers = 4});
    assert_near(sample(1, TARE_RESOURCE_MEMORY), 500 * MiB, 0);
    publish((process){10, 1, .rss_mib = 100, .file_mib = 400, .file_sharers = 5});
    publish((process){11, 10, .rss_mib = 50, .file_mib = 400, .file_sharers = 5});
    assert_near(sample(2, TARE_RESOURCE_MEMORY), 550 * MiB, 0);
    tare_sampler_close(&sampler);
}

TEST(a_spike_between_samples_is_the_peak_but_an_earlier_one_is_not)
{
    begin((process){10, 1, .rss_mib = 50, .mark_mib = 400});
    sample(1, TARE_RESOURCE_MEMORY);
    assert_near(sampler.tree.memory.peak_bytes, 50 * MiB, 0);
    assert_false(sampler.tree.memory.mark_has_risen);

    publish((process){10, 1, .faults = 9, .rss_mib = 50, .mark_mib = 700});
    assert_near(sample(2, TARE_RESOURCE_MEMORY), 50 * MiB, 0);
    assert_near(sampler.tree.memory.peak_bytes, 700 * MiB, 0);
    tare_sampler_close(&sampler);
}

TEST(cpu_time_is_neither_lost_nor_doubled_when_a_child_is_reaped)
{
    begin((process){10, 1, .ticks = 500, .rss_mib = 1});
    publish((process){11, 10, .ticks = 60, .rss_mib = 1});
    sample(1, TARE_RESOURCE_CPU);
    assert_near(cpu_ticks(), 60, 1e-9);

    /* It used 10 more, and another that was never seen used 5. */
    remove_below("/proc/11");
    publish((process){10, 1, .ticks = 520, .reaped_ticks = 75, .rss_mib = 1});
    assert_near(sample(3, TARE_RESOURCE_CPU) * (double)sysconf(_SC_CLK_TCK), 100 * 35 / 2.0, 1e-6);
    assert_near(cpu_ticks(), 95, 1e-9);
    tare_sampler_close(&sampler);
}

TEST(reads_writes_and_faults_are_rates)
{
    publish((process){10, 1, .faults = 100, .rss_mib = 1});
    put(path_of(10, "io"), "read_bytes: %d\nwrite_bytes: %d\n", 1000, 50);
    begin((process){10, 1, .faults = 100, .rss_mib = 1});
    sample(1, TARE_RESOURCE_READ);
    publish((process){10, 1, .ticks = 1, .faults = 160, .rss_mib = 1});
    put(path_of(10, "io"), "read_bytes: %d\nwrite_bytes: %d\n", 9000, 450);
    assert_near(sample(3, TARE_RESOURCE_READ), 4000, 0);
    assert_near(sampler.sample.values[TARE_RESOURCE_WRITE], 200, 0);
    assert_near(sampler.sample.values[TARE_RESOURCE_FAULTS], 30, 0);
    tare_sampler_close(&sampler);
}

TEST(an_orphan_stays_and_a_reused_pid_does_not)
{
    begin((process){10, 1, .rss_mib = 1});
    publish((process){11, 10, .rss_mib = 2});
    publish((process){12, 11, .rss_mib = 4});
    assert_near(sample(1, TARE_RESOURCE_MEMORY), 7 * MiB, 0);

    publish((process){11, 1, .born = 99, .rss_mib = 100});
    publish((process){12, 1, .rss_mib = 4});
    publish((process){13, 11, .born = 99, .rss_mib = 100});
    assert_near(sample(2, TARE_RESOURCE_MEMORY), 5 * MiB, 0);
    assert_true(isnan(sampler.sample.values[TARE_RESOURCE_READ]));
    assert_contains(sampler.sample.reasons[TARE_RESOURCE_READ], "/proc/PID/io");
    tare_sampler_close(&sampler);
}

TEST(version_2_gives_the_tightest_limits_above_the_process)
{
    put("/proc/meminfo", "MemTotal: 8388608 kB\nMemAvailable: 4194304 kB\n");
    put("/proc/10/cgroup", "0::/pod/job\n");
    put("/proc/self/mountinfo", "9 1 0:9 / /sys/c\\040g rw - cgroup2 none rw\n");
    put("/sys/c g/pod/job/memory.max", "max\n");
    put("/sys/c g/pod/job/memory.events", "oom 1\noom_kill 2\n");
    put("/sys/c g/pod/memory.max", "%d\n", 1000 << 20);
    put("/sys/c g/pod/memory.current", "%d\n", 700 << 20);
    put("/sys/c g/pod/memory.stat", "anon 1\ninactive_file %d\n", 300 << 20);
    put("/sys/c g/pod/job/cpu.max", "150000 100000\n");
    put("/sys/c g/pod/job/cpu.stat", "nr_periods 10\nnr_throttled 1\nthrottled_usec 500000\n");
    begin((process){10, 1, .rss_mib = 1});

    put("/sys/c g/pod/job/cpu.stat", "nr_periods 30\nnr_throttled 6\nthrottled_usec 750000\n");
    put("/sys/c g/pod/job/memory.events", "oom 1\noom_kill 3\n");
    assert_near(sample(2, TARE_RESOURCE_MEMORY_LIMIT), 1000 * MiB, 0);
    assert_near(sampler.sample.values[TARE_RESOURCE_MEMORY_AVAILABLE], 600 * MiB, 0);
    assert_near(sampler.sample.values[TARE_RESOURCE_CPU_LIMIT], 150, 0);
    assert_near(sampler.sample.values[TARE_RESOURCE_CPU_THROTTLED], 25, 0);
    assert_near(sampler.throttled_s, 0.25, 1e-12);
    assert_near(sampler.oom_kills, 1, 0);
    tare_sampler_close(&sampler);
}

TEST(a_hybrid_container_uses_version_1_where_that_has_the_controller)
{
    put("/proc/meminfo", "MemTotal: 8388608 kB\nMemAvailable: 4194304 kB\n");
    put("/proc/10/cgroup", "4:memory:/box/7\n2:cpu,cpuacct:/box/7\n0::/\n");
    put("/proc/self/mountinfo", "7 1 0:7 / /sys/unified rw - cgroup2 none rw\n"
                                "8 1 0:8 /box/7 /sys/memory rw - cgroup none rw,memory\n"
                                "9 1 0:9 /box/7 /sys/cpu rw - cgroup none rw,cpu,cpuacct\n");
    put("/sys/memory/memory.limit_in_bytes", "9223372036854771712\n");
    put("/sys/cpu/cpu.cfs_quota_us", "-1\n");
    put("/sys/cpu/cpu.cfs_period_us", "100000\n");
    begin((process){10, 1, .rss_mib = 1});
    assert_near(sample(1, TARE_RESOURCE_MEMORY_LIMIT), 8192 * MiB, 0);
    assert_true(isnan(sampler.sample.values[TARE_RESOURCE_CPU_LIMIT]));

    put("/sys/memory/memory.limit_in_bytes", "%d\n", 512 << 20);
    put("/sys/cpu/cpu.cfs_quota_us", "50000\n");
    assert_near(sample(2, TARE_RESOURCE_MEMORY_LIMIT), 512 * MiB, 0);
    assert_near(sampler.sample.values[TARE_RESOURCE_CPU_LIMIT], 50, 0);
    tare_sampler_close(&sampler);
}

TEST(thinning_a_long_job_keeps_its_extremes_in_order)
{
    enum {
        SAMPLES = 100000,
        SPIKE = 31415,
        DIP = 77777
    };
    tare_sample_log log;
    tare_random random = {1};
    double sum = 0, spike_s = NAN, dip_s = NAN;

    tare_sample_log_open(&log, 64);
    for (int i = 0; i < SAMPLES; i++) {
        tare_sample each = {.time_s = i};
        sum += each.values[TARE_RESOURCE_MEMORY] = i == SPIKE ? 900
                                                   : i == DIP ? 1
                                                              : 100 + tare_random_uniform(&random);
        assert_ok(tare_sample_log_add(&log, &each, 1));
    }
    assert_in_range(log.capacity, 32, 64);
    for (const tare_sample_row *row = log.rows; row < log.rows + log.count; row++) {
        assert_true(row == log.rows || row->time_s > row[-1].time_s);
        spike_s = row->values[TARE_RESOURCE_MEMORY] == 900 ? row->time_s : spike_s;
        dip_s = row->values[TARE_RESOURCE_MEMORY] == 1 ? row->time_s : dip_s;
    }
    assert_near(spike_s, SPIKE, SAMPLES / 16.0);
    assert_near(dip_s, DIP, SAMPLES / 16.0);
    assert_near(tare_sample_log_stats(&log, TARE_RESOURCE_MEMORY).mean, sum / SAMPLES, 1e-9);
    tare_sample_log_close(&log);
}

TEST(free_memory_is_the_least_that_anything_leaves)
{
    put("/proc/meminfo", "MemTotal: 8388608 kB\nMemAvailable: 921600 kB\n");
    put("/proc/10/cgroup", "0::/pod/job\n");
    put("/proc/self/mountinfo", "9 1 0:9 / /sys/cg rw - cgroup2 none rw\n");
    put("/sys/cg/pod/job/memory.max", "%d\n", 1500 << 20);
    put("/sys/cg/pod/job/memory.current", "%d\n", 100 << 20);
    begin((process){10, 1, .rss_mib = 1});
    assert_near(sample(2, TARE_RESOURCE_MEMORY_AVAILABLE), 900 * MiB, 0);

    put("/sys/cg/pod/job/memory.high", "%d\n", 800 << 20);
    assert_near(sample(4, TARE_RESOURCE_MEMORY_AVAILABLE), 700 * MiB, 0);

    put("/sys/cg/pod/memory.max", "%d\n", 2000 << 20);
    put("/sys/cg/pod/memory.current", "%d\n", 1950 << 20);
    assert_near(sample(6, TARE_RESOURCE_MEMORY_AVAILABLE), 50 * MiB, 0);
    assert_near(sampler.sample.values[TARE_RESOURCE_MEMORY_LIMIT], 1500 * MiB, 0);
    tare_sampler_close(&sampler);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(shared_pages_count_once_and_strangers_not_at_all, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_library_counts_whole_though_strangers_map_it_too, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(
            a_spike_between_samples_is_the_peak_but_an_earlier_one_is_not, set_up, tear_down),
        cmocka_unit_test_setup_teardown(cpu_time_is_neither_lost_nor_doubled_when_a_child_is_reaped,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(reads_writes_and_faults_are_rates, set_up, tear_down),
        cmocka_unit_test_setup_teardown(an_orphan_stays_and_a_reused_pid_does_not, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(version_2_gives_the_tightest_limits_above_the_process,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(
            a_hybrid_container_uses_version_1_where_that_has_the_controller, set_up, tear_down),
        cmocka_unit_test_setup_teardown(thinning_a_long_job_keeps_its_extremes_in_order, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(free_memory_is_the_least_that_anything_leaves, set_up,
                                        tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
