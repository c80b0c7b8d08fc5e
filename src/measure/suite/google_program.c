#include "measure/suite/google_program.h"

#include <stdlib.h>
#include <string.h>
#include <tare/read.h>
#include <unistd.h>

#include "measure/runner/command_subject.h"
#include "platform/system/memory_file.h"

enum {
    PAGE_BYTES = 4096
};

extern const unsigned char tare_preload_image[];
extern const size_t tare_preload_image_size;

/* A flag of the user's would win over a variable. So it is repeated, with the variable's value. */
static void set_flag(tare_buffer *variables, tare_buffer *line, const char *flag,
                     const char *variable, const char *value)
{
    tare_variables_add(variables, "%s=%s", variable, value);
    if (line->text && strstr(line->text, flag))
        tare_buffer_printf(line, " %s\"$%s\"", flag, variable);
}

static void set_output(tare_buffer *variables, tare_buffer *line, const char *path)
{
    set_flag(variables, line, "--benchmark_out=", "BENCHMARK_OUT", path);
    set_flag(variables, line, "--benchmark_out_format=", "BENCHMARK_OUT_FORMAT", "json");
    set_flag(variables, line, "--benchmark_format=", "BENCHMARK_FORMAT", "console");
}

/* The filter is an extended regular expression, in which only opening brackets may be escaped.
 * For "NAME #2" it takes all benchmarks of that name. */
static void set_filter(tare_buffer *variables, tare_buffer *line, const char *name)
{
    tare_buffer pattern = {0};
    const char *mark = strrchr(name, '#');
    bool is_numbered =
        mark && mark > name && mark[-1] == ' ' && !mark[1 + strspn(mark + 1, "0123456789")];

    tare_buffer_add(&pattern, "^");
    for (const char *end = is_numbered ? mark - 1 : name + strlen(name); name < end; name++)
        tare_buffer_printf(&pattern, "%s%c", strchr("\\.[(){*+?|^$", *name) ? "\\" : "", *name);
    tare_buffer_printf(&pattern, is_numbered ? "(%s)?$" : "%s$", name);
    variables->failed |= pattern.failed;
    if (!pattern.failed)
        set_flag(variables, line, "--benchmark_filter=", "BENCHMARK_FILTER", pattern.text);
    tare_buffer_clear(&pattern);
}

tare_status tare_google_plan_probe(int *file, tare_buffer *variables, tare_buffer *line)
{
    TARE_TRY(tare_memory_file_open(file));
    tare_write_all(*file, "?", 1);
    tare_variables_add(variables, "BENCHMARK_LIST_TESTS=true");
    set_output(variables, line, tare_memory_file_path(*file).text);
    return TARE_OK;
}

bool tare_google_answered(int file)
{
    return file >= 0 && lseek(file, 0, SEEK_END) == 0;
}

tare_status tare_google_list(tare_buffer *out, tare_worker *worker, bool of_none)
{
    tare_worker_launch launch = {
        .timeout_s = tare_worker_timeout_s(worker), .cpu = -1, .output = out};

    tare_buffer_add(&launch.line, worker->suite.command);
    tare_variables_add(&launch.program.variables, "BENCHMARK_LIST_TESTS=true");
    set_output(&launch.program.variables, &launch.line, "/dev/null");
    if (of_none)
        set_filter(&launch.program.variables, &launch.line, "");
    return tare_worker_launch_once(worker, &launch);
}

tare_status tare_google_open_preload(int *file)
{
    TARE_TRY(tare_memory_file_open(file));
    return tare_write_all(*file, tare_preload_image, tare_preload_image_size) ? TARE_OK
                                                                              : tare_fail_memory();
}

static tare_status read_results(tare_run **out, int file, const tare_worker *worker)
{
    tare_read_options options = {sizeof options, "google-benchmark"};
    tare_buffer json = {0};
    TARE_TRY(tare_memory_file_read(&json, file));

    tare_status status =
        json.length ? tare_run_parse(out, json.text, json.length, worker->suite.name, &options)
                    : TARE_OK;
    tare_buffer_clear(&json);
    return status == TARE_ERR_FORMAT ? TARE_ERR_WORKLOAD : status;
}

tare_status tare_google_run(tare_run **out, tare_timing *process, tare_worker *worker,
                            const char *name, tare_google_plan plan)
{
    tare_worker_launch launch = {.timeout_s = tare_worker_timeout_s(worker), .cpu = plan.cpu};
    tare_buffer *variables = &launch.program.variables;
    int file;
    *out = NULL;
    TARE_TRY(tare_memory_file_open(&file));

    tare_buffer_add(&launch.line, worker->suite.command);
    set_output(variables, &launch.line, tare_memory_file_path(file).text);
    set_filter(variables, &launch.line, name);
    tare_variables_preload(variables, tare_memory_file_path(plan.preload).text);
    tare_variables_add(variables, "BENCHMARK_REPETITIONS=%.0f", plan.repetitions);
    tare_variables_add(variables, "BENCHMARK_MIN_TIME=%.6f%s", plan.min_time_s,
                       plan.needs_unit ? "s" : "");
    /* Recent versions switch address randomization off, which would fix one side's luck with the
     * alignment of its stack. */
    tare_variables_add(variables, "TARE_PADDING=%*s",
                       (int)(tare_random_next(&worker->session->random) % PAGE_BYTES), "");

    tare_status status = tare_worker_launch_once(worker, &launch);
    *process = tare_command_timing(&launch.result);
    if (status == TARE_OK)
        status = read_results(out, file, worker);
    close(file);
    return status;
}
