/* Messages between a suite and whoever drives it: "WORD LENGTH\n", that many bytes, and "\n".
 * docs/measure/suites.md lists the words. Suites outlive the release that built them, so within a
 * version a message may only gain trailing numbers, which older readers pass over. */
#ifndef TARE_MEASURE_SUITE_CHANNEL_H
#define TARE_MEASURE_SUITE_CHANNEL_H

#include <tare/run.h>

#include "core/base/buffer.h"

#define TARE_WORKER_VARIABLE "TARE_WORKER"
#define TARE_PROTOCOL_VERSION "1"

/* How a sample is taken, which must be the same on both sides. */
enum {
    TARE_REMOVES_HARNESS_COST = 1,
    TARE_REMOVES_PREEMPTION = 2,
    TARE_USES_ONE_CPU = 4,
    TARE_IS_ALONE = 8 /* it has no other thread, and no child */
};

typedef struct tare_channel {
    int socket;
    tare_buffer received;
    size_t taken; /* of those bytes, by the latest message */
} tare_channel;

/* It points into the channel, until the next one is asked for. */
typedef struct tare_message {
    const char *word; /* NULL until a whole message has come */
    const char *text;
} tare_message;

/* Each fails with TARE_ERR_WORKLOAD once the other end has gone. */
tare_status tare_channel_send(tare_channel *channel, const char *word, const char *format, ...)
    TARE_PRINTF(3);
tare_status tare_channel_send_run(tare_channel *channel, const tare_run *run);
/* Waits for more bytes. */
tare_status tare_channel_fill(tare_channel *channel);

/* Does not wait. */
tare_status tare_channel_take(tare_message *out, tare_channel *channel);
void tare_channel_close(tare_channel *channel);

bool tare_message_is(tare_message message, const char *word);
/* Reads the numbers on its first line, with 0 for those it lacks. Returns the text after that. */
const char *tare_message_numbers(double *out, size_t count, tare_message message);

#endif
