/* Where PyTorch's processes spend wall time, waits included. A signal would cut a wait short, so
 * tare reads their main threads' Python frames from outside, and never stops them. */
#ifndef TARE_PLATFORM_SAMPLER_WALL_SAMPLER_H
#define TARE_PLATFORM_SAMPLER_WALL_SAMPLER_H

#include "platform/agent/copying.h"
#include "platform/sampler/sample_reader.h"

enum {
    TARE_MOST_FOLLOWED = 128
};

typedef struct tare_followed_process {
    pid_t pid;
    int python_minor;
    uint64_t python_address, python_thread;
    int stat_file;
    uint32_t outermost; /* the call that its last stack began with */
    double sampled_s;
} tare_followed_process;

/* A zeroed one is ready. */
typedef struct tare_wall_sampler {
    tare_followed_process processes[TARE_MOST_FOLLOWED];
    size_t count, turn;
    double due_s;
    uint64_t marks_read;
    tare_timeline timeline;
    tare_described_codes described;
    tare_slot slot;
} tare_wall_sampler;

void tare_wall_sampler_clear(tare_wall_sampler *self);

/* For each sample that the reader has just read from an agent. */
void tare_wall_sampler_note(tare_wall_sampler *self, const tare_sample_reader *reader,
                            const tare_sample_header *header);
void tare_wall_sampler_read_steps(tare_wall_sampler *self, tare_call_tree *tree,
                                  const tare_step_marks *marks);
/* Samples, if it is time to. Returns when it next is, which may be never. */
double tare_wall_sampler_poll(tare_wall_sampler *self, tare_sample_reader *reader, uint64_t salt);

#endif
