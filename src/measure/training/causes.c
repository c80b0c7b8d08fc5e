/* What holds a training loop back. docs/measure/training.md states each rule. */
#include "measure/training/training.h"

/* Shares of the loop's wall time. */
static const double notable_share = 0.15, large_share = 0.2, heavy_share = 1.0 / 3;

static double share_of(const tare_training *self, tare_phase phase)
{
    return self->profile->loop.phases_s[phase] / self->profile->loop.wall_s;
}

static double part_of(const tare_training *self, tare_sample_choice whole, tare_sample_kind kinds,
                      unsigned roles)
{
    tare_sample_choice part = whole;

    part.kinds = kinds;
    part.all_roles |= roles;
    return tare_sampled_s(self, part) / tare_sampled_s(self, whole);
}

static bool mostly_waits(const tare_training *self, tare_sample_choice choice, tare_hot_spot spot)
{
    choice.owner = spot.frame;
    return part_of(self, choice, TARE_SAMPLE_ASLEEP, 0) > 0.5;
}

/* "78% of their time waiting in `read` (train.py:14)" */
static void add_spot(tare_buffer *text, tare_hot_spot spot, const char *whole, bool waits)
{
    tare_buffer_printf(text, "%.0f%% of %s %sin ", 100 * spot.share, whole,
                       waits ? "waiting " : "");
    tare_add_hot_spot(text, spot, "`");
}

static double cores_used(const tare_training *self)
{
    return tare_sampled_s(self, (tare_sample_choice){TARE_CPU_SAMPLES}) /
           self->profile->loop.wall_s;
}

static bool fills_cores(const tare_training *self)
{
    return cores_used(self) > 0.85 * self->timeline->cores;
}

/* Of the time for which these threads could have run, the share for which they had no CPU. */
static double starved_share(const tare_training *self, int pid, unsigned roles)
{
    return 1 - part_of(self, (tare_sample_choice){TARE_SAMPLE_RUNNABLE, pid, roles},
                       TARE_SAMPLE_MAIN_THREAD, 0);
}

/* The same as a share of their wall time. */
static double queued_share(const tare_training *self, int pid, unsigned roles)
{
    return fmax(0, starved_share(self, pid, roles) *
                       part_of(self, (tare_sample_choice){TARE_WALL_SAMPLES, pid, roles},
                               TARE_SAMPLE_RUNNABLE, 0));
}

/* Where cores are short, busy workers slow the loop though it seldom waits for them. */
static double lost_to_workers(const tare_training *self)
{
    double theirs = part_of(self, (tare_sample_choice){TARE_CPU_SAMPLES}, TARE_CPU_SAMPLES,
                            TARE_IN_WORKER | TARE_IN_FETCH);
    double lost = fmin(theirs, queued_share(self, self->trainer, 0));

    return theirs > heavy_share && lost > notable_share ? lost : 0;
}

static tare_status advise_on_workers(const tare_training *self)
{
    tare_sample_choice workers = {TARE_WALL_SAMPLES, 0, TARE_IN_WORKER},
                       fetching = {TARE_WALL_SAMPLES, 0, TARE_IN_WORKER | TARE_IN_FETCH};
    double share = share_of(self, TARE_PHASE_DATA), lost = lost_to_workers(self),
           busy = tare_sampled_s(self, fetching) / tare_sampled_s(self, workers);
    tare_hot_spot spot = tare_find_hot_spot(self, fetching);
    bool are_idle = busy < 0.25 && lost == 0;
    tare_buffer text = {0};
    if (share + lost < (are_idle ? heavy_share : notable_share))
        return TARE_OK;

    tare_buffer_printf(&text, "%.0f%% waiting for data", 100 * share);
    if (lost > 0)
        tare_buffer_printf(&text, ", and %.0f%% for cores that the workers use", 100 * lost);
    share += lost;
    if (are_idle) {
        tare_buffer_printf(
            &text,
            ", though the workers fetch for only %.0f%% of their time. The rest goes to "
            "starting them and passing batches on. Try persistent_workers=True, larger "
            "batches, or no workers.",
            100 * busy);
        return tare_add_advice(&self->profile->advice, "loader_overhead", (tare_hot_spot){0}, share,
                               &text);
    }

    bool waits = mostly_waits(self, fetching, spot);
    spot.share *= busy;
    tare_buffer_add(&text, "; the workers spend ");
    add_spot(&text, spot, "their time", waits);
    if (waits)
        tare_buffer_add(&text,
                        ". Waiting takes no CPU, so add workers, or read from faster storage.");
    else if (lost > 0 || fills_cores(self))
        tare_buffer_printf(&text,
                           ". Make that cheaper, or do it once beforehand. More workers will not "
                           "help, since no core is idle: the job gets %.1f of its %g.",
                           fmin(cores_used(self), self->timeline->cores), self->timeline->cores);
    else
        tare_buffer_add(&text, ". Make that cheaper, do it once beforehand, or add workers.");
    return tare_add_advice(&self->profile->advice, waits ? "loader_waits" : "loader_computes", spot,
                           share, &text);
}

static tare_status advise_on_data(const tare_training *self)
{
    tare_sample_choice data = tare_in_phase(self, TARE_PHASE_DATA);
    double share = share_of(self, TARE_PHASE_DATA);
    tare_buffer text = {0};
    if (tare_has_workers(self) && !(part_of(self, data, TARE_WALL_SAMPLES, TARE_IN_FETCH) > 0.5))
        return advise_on_workers(self);
    if (share < notable_share)
        return TARE_OK;

    tare_hot_spot spot = tare_find_hot_spot(self, data);
    bool waits = mostly_waits(self, data, spot);
    tare_buffer_printf(&text, "%.0f%% waiting for data; the loader has no workers, and spends ",
                       100 * share);
    add_spot(&text, spot, "its time", waits);
    tare_buffer_add(&text, !waits && fills_cores(self)
                               ? ". Make that cheaper. Workers would have no idle core to use."
                               : ". Set num_workers, so that it overlaps with training.");
    return tare_add_advice(&self->profile->advice, "no_workers", spot, share, &text);
}

/* At best, the work outside OpenMP's runtime would be spread evenly over the cores. Some
 * libraries spin in barriers of their own, which shows only as the main thread's wait for a core.
 */
static double lost_to_threads(const tare_training *self)
{
    double useful_s = tare_sampled_s(
        self, (tare_sample_choice){TARE_CPU_SAMPLES, self->trainer,
                                   .no_roles = TARE_IN_OPENMP | TARE_IN_PHASE(TARE_PHASE_DATA)});
    double model = share_of(self, TARE_PHASE_FORWARD) + share_of(self, TARE_PHASE_BACKWARD) +
                   share_of(self, TARE_PHASE_OPTIMIZER);

    return self->timeline->threads > ceil(self->timeline->cores)
               ? fmax(model - useful_s / self->timeline->cores / self->profile->loop.wall_s,
                      queued_share(self, self->trainer, 0) - lost_to_workers(self))
               : 0;
}

static tare_status advise_on_threads(const tare_training *self, double lost)
{
    const tare_timeline *timeline = self->timeline;
    tare_buffer text = {0};

    tare_buffer_printf(
        &text,
        "PyTorch runs %g threads on %g core%s, and they wait for each other or for a "
        "core %.0f%% of the time. Set OMP_NUM_THREADS or torch.set_num_threads to %g.",
        timeline->threads, timeline->cores, timeline->cores == 1 ? "" : "s", 100 * lost,
        ceil(timeline->cores));
    return tare_add_advice(&self->profile->advice, "too_many_threads", (tare_hot_spot){0}, lost,
                           &text);
}

static tare_status advise_on_optimizer(const tare_training *self)
{
    tare_hot_spot spot = self->profile->loop.spots[TARE_PHASE_OPTIMIZER];
    double share = share_of(self, TARE_PHASE_OPTIMIZER);
    tare_buffer text = {0};
    bool is_pytorchs = !spot.frame || !spot.frame->file || strstr(spot.frame->file, "/torch/");
    if (share < fmax(heavy_share, share_of(self, TARE_PHASE_BACKWARD)) &&
        (is_pytorchs || share * spot.share < large_share))
        return TARE_OK;

    tare_buffer_printf(&text, "%.0f%% in the optimizer, against %.0f%% in the backward pass; ",
                       100 * share, 100 * share_of(self, TARE_PHASE_BACKWARD));
    add_spot(&text, spot, "that is", false);
    tare_buffer_add(
        &text, is_pytorchs ? ". Try fused=True, larger batches, or sparse gradients for embeddings."
                           : ". Do its costly part less often, or use larger batches.");
    return tare_add_advice(&self->profile->advice, "heavy_optimizer", spot, share, &text);
}

/* Products of matrices are what a model is for, unless one layer of the user's has most of them. */
static tare_status advise_on_layer(const tare_training *self)
{
    tare_hot_spot spot = self->profile->loop.spots[TARE_PHASE_FORWARD];
    tare_sample_choice own = tare_in_phase(self, TARE_PHASE_FORWARD);
    double share = spot.share * share_of(self, TARE_PHASE_FORWARD);
    tare_buffer text = {0};
    if (share < large_share || part_of(self, own, TARE_WALL_SAMPLES, TARE_IN_COMPILED) > 0.5)
        return TARE_OK;

    own.owner = spot.frame;
    bool waits = mostly_waits(self, own, spot),
         is_users_layer = tare_is_users_code(spot.frame) &&
                          part_of(self, own, TARE_WALL_SAMPLES, TARE_IN_SUBMODULE) > 0.5;
    own.kinds = TARE_SAMPLE_MAIN_THREAD;
    if (!waits && !is_users_layer && part_of(self, own, own.kinds, TARE_IN_PRODUCT) > 0.4)
        return TARE_OK;

    tare_buffer_printf(&text, "%.0f%% in the forward pass; ",
                       100 * share_of(self, TARE_PHASE_FORWARD));
    add_spot(&text, spot, "that is", waits);
    tare_buffer_add(&text,
                    ", without the layers that it calls. Its part of the backward pass is not "
                    "known. Look for a loop to vectorize, or try torch.compile.");
    return tare_add_advice(&self->profile->advice, "slow_layer", spot, share, &text);
}

static double compiling_share(const tare_training *self)
{
    return part_of(self, (tare_sample_choice){TARE_WALL_SAMPLES, self->trainer}, TARE_WALL_SAMPLES,
                   TARE_IN_COMPILER);
}

static tare_status advise_on_compiling(const tare_training *self)
{
    double share = compiling_share(self);
    tare_buffer text = {0};
    if (share < notable_share)
        return TARE_OK;

    tare_buffer_printf(&text,
                       "%.0f%% in torch.compile, after start-up. It compiles again for a new "
                       "shape, such as a short last batch. TORCH_LOGS=recompiles gives the reason.",
                       100 * share);
    return tare_add_advice(&self->profile->advice, "recompiles", (tare_hot_spot){0}, share, &text);
}

static tare_status advise_on_rest(const tare_training *self)
{
    tare_hot_spot spot = self->profile->loop.spots[TARE_PHASE_OTHER];
    double share = share_of(self, TARE_PHASE_OTHER), spread = share - compiling_share(self);
    bool is_one_function = share * spot.share >= notable_share;
    tare_buffer text = {0};
    if (!is_one_function && spread < heavy_share)
        return TARE_OK;

    tare_buffer_printf(&text, "%.0f%% outside the loader, the model and the optimizer",
                       100 * (is_one_function ? share : spread));
    if (!is_one_function) {
        tare_buffer_add(&text, ", in many small parts. Use larger batches, or fewer callbacks.");
        return tare_add_advice(&self->profile->advice, "loop_overhead", (tare_hot_spot){0}, spread,
                               &text);
    }
    tare_buffer_add(&text, "; ");
    add_spot(&text, spot, "that is",
             mostly_waits(self, tare_in_phase(self, TARE_PHASE_OTHER), spot));
    tare_buffer_add(&text, ". If that logs or saves, do it less often, or in the background.");
    return tare_add_advice(&self->profile->advice, "slow_other", spot, share * spot.share, &text);
}

/* It follows the cause that the cores are short for, unless the workers mostly queue. Others' use
 * of the machine is no fault of the job's, and so only a warning. */
static tare_status advise_on_cores(const tare_training *self)
{
    tare_list *advice = &self->profile->advice;
    double data = share_of(self, TARE_PHASE_DATA),
           trainer = fmax(0, starved_share(self, self->trainer, 0)),
           workers = fmax(0, starved_share(self, 0, TARE_IN_WORKER));
    double lost = queued_share(self, self->trainer, 0) +
                  data * queued_share(self, 0, TARE_IN_WORKER | TARE_IN_FETCH);
    tare_buffer text = {0};
    if (!(lost > notable_share) || self->timeline->cores == 0)
        return TARE_OK;
    if (!fills_cores(self))
        return tare_list_printf(
            &self->profile->warnings,
            "The loop lost up to %.0f%% of its time waiting for a CPU, while the job "
            "used %.1f of %g cores. Something else is using them.",
            100 * fmin(1, lost), cores_used(self), self->timeline->cores);

    tare_buffer_printf(&text,
                       "The job keeps its %g core%s busy. The loop waits for one %.0f%% of the "
                       "time that it could run",
                       self->timeline->cores, self->timeline->cores == 1 ? "" : "s", 100 * trainer);
    if (workers > 0)
        tare_buffer_printf(&text, ", and the workers %.0f%%", 100 * workers);
    tare_buffer_add(&text, ". Give it more cores.");
    TARE_TRY(tare_add_advice(advice, "too_few_cores", (tare_hot_spot){0}, fmin(1, lost), &text));
    if (workers > 0.7) {
        void *added = advice->items[advice->count - 1];
        memmove(advice->items + 1, advice->items, (advice->count - 1) * sizeof added);
        advice->items[0] = added;
    }
    return TARE_OK;
}

/* On a GPU, a phase of the host's also holds its waits for earlier work, so the model is not
 * judged. */
tare_status tare_advise_on_training(const tare_training *self)
{
    bool is_on_cpu = !self->timeline->is_on_gpu;
    double lost = is_on_cpu ? lost_to_threads(self) : 0;

    TARE_TRY(advise_on_data(self));
    TARE_TRY(advise_on_compiling(self));
    if (is_on_cpu)
        TARE_TRY(advise_on_rest(self));
    if (lost > notable_share) {
        TARE_TRY(advise_on_threads(self, lost));
    } else if (is_on_cpu) {
        TARE_TRY(advise_on_optimizer(self));
        TARE_TRY(advise_on_layer(self));
    }
    tare_sort_advice(&self->profile->advice);
    return lost > notable_share ? TARE_OK : advise_on_cores(self);
}
