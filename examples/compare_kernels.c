/* Does it matter in which order an OpenCL kernel's work items touch memory? */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <tare/tare.h>

enum {
    SIDE = 512
};

static const char *source = "kernel void by_rows(global int *cells) {"
                            "    cells[get_global_id(0)] = 1;"
                            "}"
                            "kernel void by_columns(global int *cells) {"
                            "    size_t i = get_global_id(0);"
                            "    cells[i % 512 * 512 + i / 512] = 1;"
                            "}";
static cl_command_queue queue;

static int launch(void *kernel)
{
    size_t items = SIDE * SIDE;

    return clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL);
}

static tare_status compare(tare_run *run, tare_clock *clock, cl_kernel rows, cl_kernel columns)
{
    tare_function kernels[] = {TARE_FUNCTION_INIT("by rows", launch, rows),
                               TARE_FUNCTION_INIT("by columns", launch, columns)};
    tare_measure_options options = TARE_MEASURE_OPTIONS_INIT;

    options.clock = clock; /* from tare_clock_open(&clock, "opencl", NULL) */
    options.cache = TARE_CACHE_WARM;
    options.launch_gate = true;
    return tare_compare_functions(run, kernels, 2, &options);
}

/* A kernel that could not be made fails at its launch, and tare reports that. */
static tare_status build_and_compare(tare_run *run, tare_clock *clock)
{
    cl_context context;

    queue = tare_clock_stream(clock);
    clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, "", NULL, NULL);
    cl_mem cells =
        clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof(int) * SIDE * SIDE, NULL, NULL);
    cl_kernel rows = clCreateKernel(program, "by_rows", NULL);
    cl_kernel columns = clCreateKernel(program, "by_columns", NULL);
    clSetKernelArg(rows, 0, sizeof(cl_mem), &cells);
    clSetKernelArg(columns, 0, sizeof(cl_mem), &cells);

    tare_status status = compare(run, clock, rows, columns);
    clReleaseKernel(rows);
    clReleaseKernel(columns);
    clReleaseMemObject(cells);
    clReleaseProgram(program);
    return status;
}

int main(void)
{
    tare_clock *clock = NULL;
    tare_run *run = NULL;
    char *report = NULL;

    bool done = tare_clock_open(&clock, "opencl", NULL) == TARE_OK &&
                tare_run_new(&run) == TARE_OK && build_and_compare(run, clock) == TARE_OK &&
                tare_report_text(&report, run, NULL) == TARE_OK;
    if (done)
        fputs(report, stdout);
    else
        fprintf(stderr, "%s\n", tare_last_error());
    tare_free(report);
    tare_run_free(run);
    tare_clock_close(clock);
    return done ? 0 : 1;
}
