/* Trains a residual network with dropout under several memory budgets, and checks that every budget
 * gives the same gradients, bit for bit. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tare/tare.h>

enum {
    LAYERS = 12,
    BATCH = 32,
    WIDTH = 16,
    HIDDEN = 64,
    STEPS = 30
};

typedef struct weights {
    float up[HIDDEN][WIDTH], down[HIDDEN][WIDTH];
} weights;

typedef struct activation {
    float at[BATCH][WIDTH];
} activation;

typedef struct tape {
    float hidden[BATCH][HIDDEN]; /* after ReLU and dropout */
} tape;

/* Layers count from 1. */
typedef struct network {
    weights weights[LAYERS + 1], gradients[LAYERS + 1];
    activation input, *outputs[LAYERS + 1], *errors[LAYERS + 1];
    tape *tapes[LAYERS + 1];
    uint64_t random, saved_random[LAYERS + 1];
    double loss;
} network;

static float uniform(network *self)
{
    self->random = self->random * 6364136223846793005U + 1442695040888963407U;
    return (float)(self->random >> 40) / 0x1p23F - 1;
}

static float dot(const float *a, const float *b)
{
    float sum = 0;

    for (int i = 0; i < WIDTH; i++)
        sum += a[i] * b[i];
    return sum;
}

static void add_scaled(float *to, float scale, const float *from)
{
    for (int i = 0; i < WIDTH; i++)
        to[i] += scale * from[i];
}

static int forward(void *context, tare_forward_call *call)
{
    network *self = context;
    const weights *layer = &self->weights[call->layer];
    const activation *input = self->outputs[call->layer - 1];
    activation *output = self->outputs[call->layer] = malloc(sizeof *output);
    tape *kept = self->tapes[call->layer] = call->record ? malloc(sizeof *kept) : NULL;
    if (!output || (call->record && !kept))
        return -1;

    *output = *input;
    for (int row = 0; row < BATCH; row++) {
        for (int unit = 0; unit < HIDDEN; unit++) {
            float hidden = fmaxf(0, dot(layer->up[unit], input->at[row]));
            hidden = uniform(self) < -0.8F ? 0 : hidden;
            add_scaled(output->at[row], hidden, layer->down[unit]);
            if (kept)
                kept->hidden[row][unit] = hidden;
        }
    }
    call->output_bytes = sizeof *output;
    call->saved_bytes = sizeof *kept;
    return 0;
}

/* The network learns each input's absolute value. */
static void take_loss(network *self, activation *error)
{
    self->loss = 0;
    for (int row = 0; row < BATCH; row++) {
        for (int i = 0; i < WIDTH; i++)
            error->at[row][i] = self->outputs[LAYERS]->at[row][i] - fabsf(self->input.at[row][i]);
        self->loss += dot(error->at[row], error->at[row]) / (BATCH * WIDTH);
    }
}

static int backward(void *context, size_t number)
{
    network *self = context;
    const weights *layer = &self->weights[number];
    weights *gradient = &self->gradients[number];
    activation *before = self->errors[number - 1] = malloc(sizeof *before);
    activation *error = number < LAYERS ? self->errors[number] : calloc(1, sizeof *error);
    self->errors[number] = error;
    if (!before || !error)
        return -1;

    if (number == LAYERS)
        take_loss(self, error);
    *before = *error;
    *gradient = (weights){0};
    for (int row = 0; row < BATCH; row++) {
        for (int unit = 0; unit < HIDDEN; unit++) {
            float hidden = self->tapes[number]->hidden[row][unit];
            float slope = hidden > 0 ? dot(layer->down[unit], error->at[row]) : 0;
            add_scaled(gradient->down[unit], hidden, error->at[row]);
            add_scaled(gradient->up[unit], slope, self->outputs[number - 1]->at[row]);
            add_scaled(before->at[row], slope, layer->up[unit]);
        }
    }
    return 0;
}

static void release(void *context, size_t layer, unsigned parts)
{
    network *self = context;

    if (parts & TARE_PART_OUTPUT) {
        free(self->outputs[layer]);
        self->outputs[layer] = NULL;
    }
    if (parts & TARE_PART_TAPE) {
        free(self->tapes[layer]);
        self->tapes[layer] = NULL;
    }
    if (parts & TARE_PART_GRADIENT) {
        free(self->errors[layer]);
        self->errors[layer] = NULL;
    }
}

static int save_random(void *context, size_t slot)
{
    network *self = context;

    self->saved_random[slot] = self->random;
    return 0;
}

static int restore_random(void *context, size_t slot)
{
    network *self = context;

    self->random = self->saved_random[slot];
    return 0;
}

static tare_network initialise(network *self)
{
    *self = (network){.random = 1, .outputs = {&self->input}};
    for (int layer = 1; layer <= LAYERS; layer++) {
        for (int i = 0; i < HIDDEN * WIDTH; i++) {
            self->weights[layer].up[i / WIDTH][i % WIDTH] = 0.3F * uniform(self);
            self->weights[layer].down[i / WIDTH][i % WIDTH] = 0.02F * uniform(self);
        }
    }
    return (tare_network){sizeof(tare_network), self,          forward, backward, release,
                          save_random,          restore_random};
}

static void draw_batch(network *self)
{
    for (int i = 0; i < BATCH * WIDTH; i++)
        self->input.at[i / WIDTH][i % WIDTH] = uniform(self);
}

static void descend(network *self)
{
    const float rate = -0.01F / BATCH;

    release(self, 0, TARE_PART_GRADIENT);
    for (int layer = 1; layer <= LAYERS; layer++) {
        for (int unit = 0; unit < HIDDEN; unit++) {
            add_scaled(self->weights[layer].up[unit], rate, self->gradients[layer].up[unit]);
            add_scaled(self->weights[layer].down[unit], rate, self->gradients[layer].down[unit]);
        }
    }
}

static tare_status train(network *self, const tare_chain *chain, uint64_t budget_bytes)
{
    tare_checkpoint_statistics statistics = TARE_CHECKPOINT_STATISTICS_INIT;
    tare_executor_options options = {sizeof options, &statistics, NULL};
    tare_network callbacks = initialise(self);
    tare_executor *executor = NULL;
    tare_schedule *schedule;

    tare_status status = tare_schedule_optimal(&schedule, chain, budget_bytes, NULL);
    if (status == TARE_OK)
        status = tare_executor_new(&executor, schedule, &callbacks, &options);
    for (int step = 0; step < STEPS && status == TARE_OK; step++) {
        draw_batch(self);
        status = tare_executor_forward(executor);
        if (status == TARE_OK)
            status = tare_executor_backward(executor);
        descend(self);
    }
    tare_executor_free(executor);
    tare_schedule_free(schedule);

    printf("peak %6llu bytes, %.2f repeats a layer, %3.0f%% more time, loss %.6f\n",
           (unsigned long long)statistics.peak_bytes,
           tare_checkpoint_avg_recomputations(&statistics),
           tare_checkpoint_time_overhead_percent(&statistics), self->loss);
    return status;
}

static tare_status profile(tare_chain **out, network *self)
{
    tare_network callbacks = initialise(self);
    tare_status status = tare_chain_new(out, sizeof self->input, 0);

    draw_batch(self);
    for (int layer = 1; layer <= LAYERS && status == TARE_OK; layer++)
        status = tare_chain_add_layer(*out, &(tare_chain_layer)TARE_CHAIN_LAYER_INIT);
    return status == TARE_OK ? tare_chain_profile(*out, &callbacks, NULL) : status;
}

int main(void)
{
    static network stored, checkpointed;
    tare_chain_info info = TARE_CHAIN_INFO_INIT;
    tare_chain *chain;
    bool done = profile(&chain, &stored) == TARE_OK &&
                tare_chain_get_info(&info, chain) == TARE_OK &&
                train(&stored, chain, info.store_all_bytes) == TARE_OK;
    bool same = true;

    for (uint64_t budget = info.min_budget_bytes; done && same && budget < info.store_all_bytes;
         budget += budget / 4) {
        done = train(&checkpointed, chain, budget) == TARE_OK;
        /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the bits are what is meant */
        same = memcmp(stored.gradients, checkpointed.gradients, sizeof stored.gradients) == 0;
    }
    tare_chain_free(chain);
    puts(!done ? tare_last_error() : same ? "The gradients are identical." : "They differ.");
    return done && same ? 0 : 1;
}
