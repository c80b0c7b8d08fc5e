/* Running programs through the launcher (see launcher/main.c). */
#ifndef TARE_PLATFORM_SYSTEM_LAUNCHER_H
#define TARE_PLATFORM_SYSTEM_LAUNCHER_H

#include "platform/launcher/protocol.h"
#include "platform/system/program.h"

typedef struct tare_launcher tare_launcher;

/* Stand-ins for a descriptor in a launch's streams. */
enum {
    TARE_STREAM_NULL = -1,
    TARE_STREAM_DRAIN = -2, /* a pipe whose content is dropped */
    TARE_STREAM_TAIL = -3   /* a pipe whose last lines are kept */
};

enum {
    TARE_MOST_LAUNCHERS = 16 /* polled at once */
};

typedef struct tare_launch {
    const tare_program *program;
    const char *directory; /* or NULL */
    int streams[TARE_LAUNCH_STREAMS];
    double timeout_s; /* 0 for none */
    int cpu;          /* to confine it to, or -1 */
    /* If given, called ten times a second while it runs. Returning false ends it. */
    bool (*keep_waiting)(void *context);
    void *context;
} tare_launch;

/* Programs get the environment, directory and CPUs that the calling thread has now. They are all
 * ended if that thread ends before closing the launcher. */
tare_status tare_launcher_open(tare_launcher **out);
/* With `end_all`, also ends every process that the programs left running. */
void tare_launcher_close(tare_launcher *launcher, bool end_all);

/* A program that fails is a result, not an error. */
tare_status tare_launcher_run(tare_launch_result *out, tare_launcher *launcher,
                              const tare_launch *launch);

/* Instead of that, for a program to talk to: begin it, poll, and finish it. `*group` is its process
 * group. The launch's `keep_waiting` is not used. */
tare_status tare_launcher_begin(pid_t *group, tare_launcher *launcher, const tare_launch *launch);

/* Every process of its programs descends from this one, even after its parent has ended. */
pid_t tare_launcher_pid(const tare_launcher *launcher);

typedef enum tare_launch_news {
    TARE_LAUNCH_QUIET,
    TARE_LAUNCH_READABLE,
    TARE_LAUNCH_ENDED
} tare_launch_news;

/* Empties the program's pipes, and waits a tenth of a second at most for `descriptor`, or -1. */
tare_launch_news tare_launcher_poll(tare_launcher *launcher, int descriptor);
/* Empties the pipes of several, and waits until a program has ended, or for `timeout_s`. */
void tare_launchers_poll(bool *ended, tare_launcher *const *launchers, size_t count,
                         double timeout_s);
/* Ends the program if it has not ended by itself within `patience_s`. */
tare_status tare_launcher_finish(tare_launch_result *out, tare_launcher *launcher,
                                 double patience_s);

/* Whether one thread did all of the work, and the kernel said how long it waited for a CPU. The
 * waits of several threads overlap, and those of children are lost when they are reaped. */
bool tare_ran_in_one_thread(const tare_launch_result *result);

typedef struct tare_ending {
    char text[160];
} tare_ending;

/* Such as "exited with status 1". */
tare_ending tare_say_ending(const tare_launch_result *result, double timeout_s);

void tare_launcher_drop_tail(tare_launcher *launcher);
/* The last 2,000 bytes that the latest program wrote to TARE_STREAM_TAIL, up to any zero. */
const char *tare_launcher_messages(tare_launcher *launcher);
/* The last lines of those. */
const char *tare_launcher_tail(tare_launcher *launcher);

#endif
