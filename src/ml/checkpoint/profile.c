/* A network that needs checkpointing cannot be profiled by storing everything. So one sweep finds
 * the sizes, and the times come from steps on a schedule made from those. */
#include <stdlib.h>
#include <string.h>

#include "core/base/number.h"
#include "core/base/options.h"
#include "core/stats/sample.h"
#include "ml/checkpoint/network.h"
#include "ml/checkpoint/stopwatch.h"

enum {
    DEFAULT_REPEATS = 5,
    MOST_REPEATS = 10000
};

typedef struct profiler {
    tare_profile_options options;
    tare_network network;
    tare_stopwatch watch;
    tare_status watch_status;
    tare_links links;
    tare_number_text *lap_names; /* by layer, by direction; made before any lap is timed */
    double *times_s;             /* by layer, by direction, by repeat */
} profiler;

static const char *lap_name(const profiler *self, size_t layer, bool is_backward)
{
    return self->lap_names[2 * (layer - 1) + is_backward].text;
}

static void lap(profiler *self, const char *name)
{
    if (self->watch_status == TARE_OK)
        self->watch_status = tare_stopwatch_lap(&self->watch, name);
}

/* The executor runs these, and they pass each call on. */

static int timed_forward(void *context, tare_forward_call *call)
{
    profiler *self = context;
    const char *name = call->record ? lap_name(self, call->layer, false) : NULL;

    call->is_last = false; /* a layer that stopped early would seem faster than it is */
    int code = self->network.forward(self->network.context, call);
    lap(self, name);
    return code;
}

static int timed_backward(void *context, size_t layer)
{
    profiler *self = context;
    int code = self->network.backward(self->network.context, layer);

    lap(self, lap_name(self, layer, true));
    return code;
}

static void release(void *context, size_t layer, unsigned parts)
{
    const tare_network *network = &((profiler *)context)->network;

    network->release(network->context, layer, parts);
}

static int save_random(void *context, size_t slot)
{
    const tare_network *network = &((profiler *)context)->network;

    return network->save_random ? network->save_random(network->context, slot) : 0;
}

static int restore_random(void *context, size_t slot)
{
    const tare_network *network = &((profiler *)context)->network;

    return network->restore_random ? network->restore_random(network->context, slot) : 0;
}

static tare_status find_sizes(profiler *self)
{
    tare_status status = TARE_OK;
    size_t layer = 0;

    TARE_TRY(tare_network_save_random(&self->network, 1));
    while (status == TARE_OK && layer++ < self->links.count) {
        tare_link *link = &self->links.at[layer];
        link->forward_s = 1; /* until it is known, the fewest repeats are the best */
        status = tare_network_forward(&self->network,
                                      (tare_forward_call){.layer = layer, .record = true}, link);
        bool is_final = status != TARE_OK || layer == self->links.count;
        release(self, layer, TARE_PART_TAPE | (is_final ? TARE_PART_OUTPUT : 0));
        if (layer > 1)
            release(self, layer - 1, TARE_PART_OUTPUT);
    }
    return status == TARE_OK ? tare_network_restore_random(&self->network, 1) : status;
}

/* As a chain, the numbers are checked against the limits. */
static tare_status chain_of(tare_chain **out, const tare_links *links)
{
    TARE_TRY(tare_chain_new(out, links->at[0].output, links->workspace));
    for (const tare_link *link = links->at + 1; link <= links->at + links->count; link++)
        TARE_TRY(tare_chain_add_layer(*out, &(tare_chain_layer){sizeof(tare_chain_layer), NULL,
                                                                link->forward_s, link->backward_s,
                                                                link->output, link->tape}));
    return TARE_OK;
}

static double *times_of(const profiler *self, size_t layer, bool is_backward)
{
    return self->times_s + (2 * (layer - 1) + is_backward) * (self->options.repeats + 1);
}

static tare_status time_step(profiler *self, tare_executor *executor, size_t repeat)
{
    TARE_TRY(tare_stopwatch_start(&self->watch));
    TARE_TRY(tare_executor_forward(executor));
    TARE_TRY(tare_executor_backward(executor));
    release(self, 0, TARE_PART_GRADIENT);
    TARE_TRY(self->watch_status);
    TARE_TRY(tare_stopwatch_stop(&self->watch));
    for (size_t layer = 1; layer <= self->links.count; layer++) {
        for (int is_backward = 0; is_backward < 2; is_backward++)
            times_of(self, layer, is_backward)[repeat] =
                tare_stopwatch_seconds(&self->watch, lap_name(self, layer, is_backward));
    }
    return tare_network_restore_random(&self->network, 1);
}

static tare_status find_times(profiler *self, const tare_chain *sized)
{
    tare_network timed = {sizeof timed, self,        timed_forward, timed_backward,
                          release,      save_random, restore_random};
    size_t repeats = self->options.repeats;
    tare_executor *executor = NULL;
    tare_schedule *schedule;

    TARE_TRY(self->options.budget_bytes
                 ? tare_schedule_optimal(&schedule, sized, self->options.budget_bytes, NULL)
                 : tare_schedule_from_policy(&schedule, sized, "sqrt"));
    tare_status status = tare_executor_new(&executor, schedule, &timed, NULL);
    for (size_t repeat = 0; status == TARE_OK && repeat <= repeats; repeat++)
        status = time_step(self, executor, repeat);
    tare_executor_free(executor);
    tare_schedule_free(schedule);

    for (size_t layer = 1; status == TARE_OK && layer <= self->links.count; layer++) {
        tare_link *link = &self->links.at[layer];
        link->forward_s = tare_select_quantile(times_of(self, layer, false) + 1, repeats, 0.5);
        link->backward_s = tare_select_quantile(times_of(self, layer, true) + 1, repeats, 0.5);
    }
    return status;
}

static tare_status set_up(profiler *self, const tare_chain *chain, const tare_network *network,
                          const tare_profile_options *options)
{
    TARE_TRY(tare_chain_check(chain));
    TARE_TRY(tare_options_copy(&self->options, sizeof self->options, options));
    TARE_TRY(tare_network_accept(&self->network, network));
    if (self->options.repeats > MOST_REPEATS)
        return tare_fail(TARE_ERR_ARGUMENT, "repeats is at most %d", MOST_REPEATS);
    if (self->options.repeats == 0)
        self->options.repeats = DEFAULT_REPEATS;
    TARE_TRY(tare_links_copy(&self->links, &chain->links));
    TARE_TRY(tare_stopwatch_open(&self->watch, self->options.clock));
    self->times_s = calloc(2 * self->links.count * (self->options.repeats + 1), sizeof(double));
    self->lap_names = calloc(2 * self->links.count, sizeof *self->lap_names);
    if (!self->times_s || !self->lap_names)
        return tare_fail_memory();
    for (size_t i = 0; i < 2 * self->links.count; i++)
        tare_format(self->lap_names[i].text, sizeof self->lap_names[i].text, "%c%zu",
                    i % 2 ? 'b' : 'f', i / 2 + 1);
    return TARE_OK;
}

tare_status tare_chain_profile(tare_chain *chain, const tare_network *network,
                               const tare_profile_options *options)
{
    profiler self = {.options = TARE_PROFILE_OPTIONS_INIT};
    tare_chain *sized = NULL;

    tare_status status = set_up(&self, chain, network, options);
    if (status == TARE_OK)
        status = find_sizes(&self);
    if (status == TARE_OK)
        status = chain_of(&sized, &self.links);
    if (status == TARE_OK)
        status = find_times(&self, sized);
    if (status == TARE_OK) {
        memcpy(chain->links.at, self.links.at, (self.links.count + 1) * sizeof(tare_link));
        chain->total_bytes = sized->total_bytes;
    }
    tare_chain_free(sized);
    tare_stopwatch_close(&self.watch);
    free(self.links.at);
    free(self.lap_names);
    free(self.times_s);
    return status;
}
