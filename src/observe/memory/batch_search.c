/* Which sizes to try: doubling while that helps, and smaller steps where memory ends. */
#include "observe/memory/batch_search.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/options.h"
#include "platform/device/clock.h"

enum {
    DEFAULT_MAX_SIZE = 1 << 16,
    PATIENCE = 3 /* sizes in a row that do not help; kernels change at small sizes, with dips */
};

static const size_t largest_size = (size_t)1 << 40;
static const double share_of_free = 0.9;

static tare_status accept_sizes(tare_batch_search_options *options)
{
    size_t step = options->multiple_of ? options->multiple_of : 1;
    size_t least = options->min_size ? options->min_size : 1;
    if (least > largest_size || options->max_size > largest_size || step > largest_size)
        return tare_fail(TARE_ERR_ARGUMENT, "a batch size can be at most %zu", largest_size);

    size_t first = (least + step - 1) / step * step, most = options->max_size;
    if (most == 0)
        most = first > DEFAULT_MAX_SIZE ? first : DEFAULT_MAX_SIZE;
    if (first > most)
        return tare_fail(TARE_ERR_ARGUMENT, "no batch size from %zu to %zu is a multiple of %zu",
                         least, most, step);
    options->min_size = first;
    options->max_size = most / step * step;
    options->multiple_of = step;
    return TARE_OK;
}

static tare_status accept_options(tare_batch_search_options *chosen,
                                  const tare_batch_search_options *given)
{
    TARE_TRY(tare_options_copy(chosen, sizeof *chosen, given));
    if (!(chosen->budget_bytes >= 0 && chosen->max_time_s >= 0))
        return tare_fail(TARE_ERR_ARGUMENT,
                         "the budgets are %g bytes and %g s: both must be positive",
                         chosen->budget_bytes, chosen->max_time_s);
    if (!(chosen->margin >= 0 && chosen->margin <= 0.25))
        return tare_fail(TARE_ERR_ARGUMENT, "margin is %g: it must be between 0 and 0.25",
                         chosen->margin);
    chosen->max_time_s = chosen->max_time_s > 0 ? chosen->max_time_s : 30;
    chosen->margin = chosen->margin > 0 ? chosen->margin : 0.03;
    chosen->clock = chosen->clock ? chosen->clock : (tare_clock *)&tare_host_clock;
    return accept_sizes(chosen);
}

static tare_status set_budgets(tare_batch_session *session)
{
    double given = session->options.budget_bytes > 0 ? session->options.budget_bytes : NAN;

    TARE_TRY(tare_batch_clear(session));
    for (size_t i = 0; i < session->pools.count; i++) {
        const tare_pool *pool = &session->pools.each[i];
        session->baseline_bytes[i] = pool->level.used_bytes;
        session->budget_bytes[i] = fmin(given, share_of_free * pool->level.free_bytes);
        TARE_TRY(tare_list_push(&session->search->pool_names, strdup(pool->gauge.name), free));
    }
    return TARE_OK;
}

/* A size that was predicted not to fit is not run. It keeps its record, for a later prediction. */
static tare_status find_record(tare_size_record **out, tare_batch_session *session, size_t size)
{
    static const tare_interval unknown = {NAN, NAN, NAN, NAN};
    tare_list *records = &session->search->records;
    size_t at = 0;

    while ((*out = tare_list_at(records, at)) && (*out)->trial.batch_size < size)
        at++;
    if (*out && (*out)->trial.batch_size == size)
        return TARE_OK;

    *out = calloc(1, sizeof **out + session->pools.count * sizeof *(*out)->memory);
    TARE_TRY(tare_list_push(records, *out, free));
    (*out)->trial = (tare_batch_trial){.batch_size = size,
                                       .outcome = TARE_BATCH_NOT_RUN,
                                       .time_s = unknown,
                                       .items_per_second = unknown};
    memmove(records->items + at + 1, records->items + at,
            (records->count - 1 - at) * sizeof *records->items);
    records->items[at] = *out;
    return TARE_OK;
}

/* The state of the ascent. */
typedef struct climb {
    const tare_size_record *last; /* the largest size measured */
    size_t ceiling;               /* the smallest that ran and did not fit */
    double best_rate;
    size_t idle_steps;
} climb;

/* Double, then half way to the next power of two, then a quarter. Round sizes suit kernels. */
static size_t candidate(const tare_batch_search_options *options, size_t last, unsigned attempt)
{
    size_t steps = last / options->multiple_of, power = 1;

    while (2 * power <= steps)
        power *= 2;
    size_t size = (steps + (attempt == 0 ? steps : power >> attempt)) * options->multiple_of;
    return size < options->max_size ? size : options->max_size;
}

/* NULL if no larger size is expected to fit. */
static tare_status find_next(tare_size_record **out, tare_batch_session *session,
                             const climb *state)
{
    size_t last = state->last->trial.batch_size;

    for (unsigned attempt = 0; attempt < 3; attempt++) {
        size_t size = candidate(&session->options, last, attempt);
        if (size <= last || size >= state->ceiling)
            continue;
        TARE_TRY(find_record(out, session, size));
        if (tare_batch_predict(session, *out))
            return TARE_OK;
    }
    *out = NULL;
    return TARE_OK;
}

/* For a doubled size: its start, and three samples. */
static bool has_time_after(const tare_batch_session *session, const tare_size_record *last)
{
    double call_s = last->trial.time_s.estimate;
    bool is_first = last == session->search->records.items[0];

    return (is_first ? call_s : last->start_s) + 7 * call_s <= tare_batch_seconds_left(session);
}

static void take_note(climb *state, const tare_size_record *record, double margin)
{
    double rate = record->trial.items_per_second.estimate;
    bool helped = rate > (1 + margin) * state->best_rate;

    if (record->trial.outcome != TARE_BATCH_MEASURED) {
        state->ceiling = record->trial.batch_size;
        return;
    }
    state->last = record;
    state->idle_steps = helped ? 0 : state->idle_steps + 1;
    state->best_rate = helped ? rate : state->best_rate;
}

/* TARE_BATCH_MEMORY stands for no other limit. */
static tare_batch_limit find_limit(const tare_batch_session *session, const climb *state)
{
    if (session->stopped)
        return TARE_BATCH_STOPPED;
    if (state->idle_steps >= PATIENCE)
        return TARE_BATCH_PLATEAU;
    if (state->last && state->last->trial.batch_size == session->options.max_size)
        return TARE_BATCH_MAX_SIZE;
    return state->last && !has_time_after(session, state->last) ? TARE_BATCH_TIME
                                                                : TARE_BATCH_MEMORY;
}

static tare_status ascend(tare_batch_session *session)
{
    tare_batch_limit *limit = &session->search->choice.limit;
    climb state = {.ceiling = SIZE_MAX};
    tare_size_record *next;

    TARE_TRY(find_record(&next, session, session->options.min_size));
    tare_batch_predict(session, next);
    while (next) {
        TARE_TRY(tare_batch_measure(session, next));
        TARE_TRY(tare_batch_clear(session));
        take_note(&state, next, session->options.margin);
        *limit = find_limit(session, &state);
        if (*limit != TARE_BATCH_MEMORY || !state.last)
            break;
        TARE_TRY(find_next(&next, session, &state));
    }
    return TARE_OK;
}

/* Of the sizes that never ran, only the smallest says anything: it is where memory ends. */
static void drop_needless_records(tare_batch_search *search)
{
    bool explained = search->choice.limit != TARE_BATCH_MEMORY;
    size_t kept = 0;

    for (size_t i = 0; i < search->records.count; i++) {
        tare_size_record *record = search->records.items[i];
        const tare_size_record *next = tare_list_at(&search->records, i + 1);
        bool passed = next && next->trial.outcome == TARE_BATCH_MEASURED;
        bool ran = record->trial.outcome != TARE_BATCH_NOT_RUN;
        if (!ran && (explained || passed)) {
            free(record);
            continue;
        }
        explained |= record->trial.outcome != TARE_BATCH_MEASURED;
        search->records.items[kept++] = record;
    }
    search->records.count = kept;
}

static tare_status search_sizes(tare_batch_session *session)
{
    TARE_TRY(
        tare_pools_open(&session->pools, session->options.gauges, session->options.gauge_count));
    session->began_ns = tare_clock_read_ns(session->options.clock);
    TARE_TRY(set_budgets(session));
    TARE_TRY(ascend(session));
    drop_needless_records(session->search);
    TARE_TRY(tare_batch_choose(session));
    return tare_batch_clear(session);
}

tare_status tare_find_batch_size(tare_batch_search **out, const tare_batch_function *function,
                                 const tare_batch_search_options *options)
{
    tare_batch_session session = {.function = TARE_BATCH_FUNCTION_INIT(NULL, NULL),
                                  .options = TARE_BATCH_SEARCH_OPTIONS_INIT};
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_TRY(tare_options_copy(&session.function, sizeof session.function, function));
    if (!session.function.body)
        return tare_fail(TARE_ERR_ARGUMENT, "a batch-size search needs a function with a body");
    TARE_TRY(accept_options(&session.options, options));
    session.search = calloc(1, sizeof *session.search);
    if (!session.search)
        return tare_fail_memory();

    tare_status status = search_sizes(&session);
    tare_pools_close(&session.pools);
    if (status == TARE_OK) {
        *out = session.search;
        return TARE_OK;
    }
    if (session.function.release)
        session.function.release(session.function.context);
    tare_batch_search_free(session.search);
    return status;
}
