/* Choosing among the sizes that fit. They were timed one after another, so drift may have favoured
 * one. The fastest are therefore timed again, interleaved. */
#include "observe/memory/batch_search.h"

enum {
    MOST_FINALISTS = 6,
    FEWEST_ROUNDS = 3,
    MOST_ROUNDS = 8
};

static const double finalist_share = 0.75; /* of the best throughput */
static const double share_of_time = 1.0 / 400, longest_turn_s = 0.5;

typedef struct final {
    tare_size_record *records[MOST_FINALISTS]; /* by size */
    size_t count;
    double times_s[MOST_FINALISTS][MOST_ROUNDS];
} final;

static double throughput(const tare_size_record *record)
{
    return record->trial.outcome == TARE_BATCH_MEASURED ? record->trial.items_per_second.estimate
                                                        : 0;
}

static tare_size_record *find_fastest(tare_size_record *const *records, size_t count)
{
    tare_size_record *fastest = NULL;

    for (size_t i = 0; i < count; i++) {
        if (throughput(records[i]) > (fastest ? throughput(fastest) : 0))
            fastest = records[i];
    }
    return fastest;
}

/* The fastest, and the smallest of those that come close to it. */
static void pick_finalists(final *out, const tare_list *records)
{
    tare_size_record *fastest = find_fastest((tare_size_record **)records->items, records->count);
    size_t others = 0;

    for (size_t i = 0; fastest && i < records->count; i++) {
        tare_size_record *record = records->items[i];
        if (record == fastest || (throughput(record) >= finalist_share * throughput(fastest) &&
                                  ++others < MOST_FINALISTS))
            out->records[out->count++] = record;
    }
}

static double round_seconds(const final *paired, double turn_s)
{
    double seconds = 0;

    for (size_t i = 0; i < paired->count; i++) {
        const tare_size_record *record = paired->records[i];
        seconds += record->start_s + turn_s + record->trial.time_s.estimate;
    }
    return seconds;
}

static tare_status play_round(bool *complete, tare_batch_session *session, final *paired,
                              size_t round, double turn_s)
{
    *complete = true;
    for (size_t turn = 0; *complete && turn < paired->count; turn++) {
        size_t i = round % 2 ? paired->count - 1 - turn : turn;
        double *time_s = &paired->times_s[i][round];
        TARE_TRY(tare_batch_retime(time_s, session, paired->records[i], turn_s));
        *complete = !isnan(*time_s);
    }
    return TARE_OK;
}

static bool has_failed_size(const final *paired)
{
    for (size_t i = 0; i < paired->count; i++) {
        if (paired->records[i]->trial.outcome != TARE_BATCH_MEASURED)
            return true;
    }
    return false;
}

static tare_status play_final(tare_batch_session *session, final *paired)
{
    double turn_s = fmin(share_of_time * session->options.max_time_s, longest_turn_s);
    bool complete = paired->count > 1 && !session->stopped;
    size_t rounds = 0;

    while (complete && rounds < MOST_ROUNDS &&
           round_seconds(paired, turn_s) <= tare_batch_seconds_left(session)) {
        TARE_TRY(play_round(&complete, session, paired, rounds, turn_s));
        rounds += complete;
    }
    if (rounds < FEWEST_ROUNDS || has_failed_size(paired))
        return TARE_OK;

    for (size_t i = 0; i < paired->count; i++) {
        tare_batch_trial *trial = &paired->records[i]->trial;
        trial->finalist = true;
        TARE_TRY(tare_batch_set_times(trial, paired->times_s[i], rounds));
    }
    return TARE_OK;
}

/* As a fraction each way; NaN for a single sample. */
static double uncertainty(const tare_batch_trial *trial)
{
    return trial->time_s.upper / trial->time_s.estimate - 1;
}

static bool is_as_good(const tare_size_record *record, const tare_size_record *fastest,
                       double margin)
{
    double noise = hypot(uncertainty(&record->trial), uncertainty(&fastest->trial));

    return throughput(record) >= (1 - fmax(margin, noise)) * throughput(fastest);
}

static tare_status warn(tare_batch_search *search, size_t finalists)
{
    const tare_batch_trial *best = search->choice.best;

    if (finalists > 1 && !best->finalist)
        TARE_TRY(tare_list_printf(&search->warnings,
                                  "The fast sizes could not be timed again in turns, so a machine "
                                  "that drifted may have favoured one. Allow more time."));
    if (uncertainty(best) > 0.1)
        return tare_list_printf(&search->warnings,
                                "The throughput is only known within %.0f%%, so a larger size may "
                                "be faster. Allow more time, or use a quieter machine.",
                                100 * uncertainty(best));
    return TARE_OK;
}

tare_status tare_batch_choose(tare_batch_session *session)
{
    tare_batch_search *search = session->search;
    final paired;

    /* A size that runs out of memory this time is dropped, and the interleaved timing restarts. */
    do {
        paired.count = 0;
        pick_finalists(&paired, &search->records);
        TARE_TRY(play_final(session, &paired));
    } while (has_failed_size(&paired));

    const tare_size_record *fastest = find_fastest(paired.records, paired.count);
    if (!fastest)
        return TARE_OK;

    search->choice.best = search->choice.fastest = &fastest->trial;
    for (size_t i = paired.count; i-- > 0;) {
        if (is_as_good(paired.records[i], fastest, session->options.margin))
            search->choice.best = &paired.records[i]->trial;
    }
    return warn(search, paired.count);
}
