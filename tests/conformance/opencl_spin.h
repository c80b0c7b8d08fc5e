/* An OpenCL kernel that takes about as long as it is asked to. The benchmarks use it too. */
#ifndef TESTS_OPENCL_SPIN_H
#define TESTS_OPENCL_SPIN_H

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define CL_CHECK(result)                                                              \
    do {                                                                              \
        cl_int result_ = (result);                                                    \
        if (result_ != CL_SUCCESS) {                                                  \
            fprintf(stderr, "%s:%d: OpenCL error %d\n", __FILE__, __LINE__, result_); \
            exit(1);                                                                  \
        }                                                                             \
    } while (0)

typedef struct spinner {
    cl_context context;
    cl_device_id device;
    cl_kernel kernel;
    cl_mem sink;
    double step_s;
} spinner;

/* Release the event. */
static inline cl_event spin_for(const spinner *self, cl_command_queue queue, double seconds)
{
    cl_uint steps = (cl_uint)(seconds / self->step_s);
    cl_event event;

    CL_CHECK(clSetKernelArg(self->kernel, 1, sizeof steps, &steps));
    CL_CHECK(
        clEnqueueNDRangeKernel(queue, self->kernel, 1, NULL, (size_t[]){1}, NULL, 0, NULL, &event));
    return event;
}

/* By the kernel's own event. */
static inline double spun_s(cl_event event)
{
    cl_ulong begin, end;

    CL_CHECK(clWaitForEvents(1, &event));
    CL_CHECK(
        clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof begin, &begin, NULL));
    CL_CHECK(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL));
    return (double)(end - begin) * 1e-9;
}

/* It lasts until the process ends. */
static inline spinner new_spinner(cl_command_queue queue)
{
    const char *source = "kernel void spin(global uint *sink, uint steps) {"
                         "    uint x = steps;"
                         "    while (steps--) x = (x ^ x >> 7) * 2654435761u + 1;"
                         "    *sink = x;"
                         "}";
    const double trial_steps = 200000;
    spinner self = {.step_s = 1};
    cl_int result;

    CL_CHECK(
        clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &self.context, NULL));
    CL_CHECK(
        clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &self.device, NULL));
    cl_program program = clCreateProgramWithSource(self.context, 1, &source, NULL, &result);
    CL_CHECK(result);
    CL_CHECK(clBuildProgram(program, 1, &self.device, "", NULL, NULL));
    self.kernel = clCreateKernel(program, "spin", &result);
    CL_CHECK(result);
    CL_CHECK(clReleaseProgram(program));
    self.sink = clCreateBuffer(self.context, CL_MEM_WRITE_ONLY, sizeof(cl_uint), NULL, &result);
    CL_CHECK(result);
    CL_CHECK(clSetKernelArg(self.kernel, 0, sizeof(cl_mem), &self.sink));

    double least_s = INFINITY;
    for (int attempt = 0; attempt < 10; attempt++) {
        cl_event event = spin_for(&self, queue, trial_steps);
        least_s = fmin(least_s, spun_s(event));
        CL_CHECK(clReleaseEvent(event));
    }
    self.step_s = least_s / trial_steps;
    return self;
}

#endif
