/* A clock that moves only when the code being measured says so, which makes times exact. */
#ifndef TESTS_SCRIPTED_H
#define TESTS_SCRIPTED_H

#include "core/base/random.h"
#include "support.h"

typedef struct script {
    int64_t now_ns;
    int64_t reading_ns; /* what reading the clock costs */
    int64_t tick_ns;    /* readings are rounded down to this, if it is not 0 */
    size_t calls;       /* by all actors */
    tare_random random;
    tare_clock *clock;
    tare_run *run;
    tare_measure_options options;
} script;

/* A function to measure. Its call takes `cost_ns`, stretched by `vary` if that is given. */
typedef struct actor {
    script *play;
    double cost_ns;
    double (*vary)(struct actor *self);
    size_t calls;
} actor;

static inline int64_t read_script(void *context)
{
    script *play = context;

    play->now_ns += play->reading_ns;
    return play->tick_ns ? play->now_ns / play->tick_ns * play->tick_ns : play->now_ns;
}

static inline int act(void *context)
{
    actor *self = context;

    self->play->now_ns += llround(self->cost_ns * (self->vary ? self->vary(self) : 1));
    self->play->calls++;
    self->calls++;
    return 0;
}

static inline double jitter(actor *self)
{
    return exp(0.03 * tare_random_normal(&self->play->random));
}

static inline void begin_script(script *play, uint64_t seed)
{
    *play = (script){.reading_ns = 30, .random = {seed}, .options = TARE_MEASURE_OPTIONS_INIT};
    assert_ok(tare_clock_open_custom(&play->clock, "scripted", read_script, play));
    play->run = new_run();
    play->options.clock = play->clock;
    play->options.seed = seed * 7919 + 1;
}

static inline void end_script(script *play)
{
    tare_clock_close(play->clock);
    tare_run_free(play->run);
}

#endif
