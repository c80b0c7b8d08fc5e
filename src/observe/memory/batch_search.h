/* The inside of a batch-size search, and the steps that fill it. */
#ifndef TARE_OBSERVE_MEMORY_BATCH_SEARCH_H
#define TARE_OBSERVE_MEMORY_BATCH_SEARCH_H

#include <tare/batch_search.h>

#include "core/base/array.h"
#include "observe/memory/pools.h"

typedef struct tare_size_memory {
    double peak_bytes, predicted_bytes;
    double basis_bytes; /* the peak that larger sizes are predicted from */
} tare_size_memory;

typedef struct tare_size_record {
    tare_batch_trial trial;
    double start_s;            /* preparing, the first call, and clearing afterwards */
    tare_size_memory memory[]; /* one for each pool */
} tare_size_record;

struct tare_batch_search {
    tare_list records; /* by size */
    tare_list pool_names, warnings;
    tare_batch_choice choice;
};

/* A search in progress. */
typedef struct tare_batch_session {
    tare_batch_search *search;
    tare_batch_function function;
    tare_batch_search_options options;
    tare_pools pools;
    double baseline_bytes[TARE_MOST_MEMORY_GAUGES + 1], budget_bytes[TARE_MOST_MEMORY_GAUGES + 1];
    tare_size_record *held; /* the size that has run since the last clearing */
    int64_t began_ns;
    bool stopped;
} tare_batch_session;

/* batch_trial.c */
double tare_batch_seconds_left(const tare_batch_session *session);
/* Releases what earlier sizes left, and settles the pools. */
tare_status tare_batch_clear(tare_batch_session *session);
/* Runs a size, and sets its outcome, times and peaks. */
tare_status tare_batch_measure(tare_batch_session *session, tare_size_record *record);
/* Runs it again for about `span_s`. NaN if that was cut short, or ran out of memory. */
tare_status tare_batch_retime(double *time_s, tare_batch_session *session, tare_size_record *record,
                              double span_s);
tare_status tare_batch_set_times(tare_batch_trial *trial, const double *times_s, size_t count);

/* batch_memory.c */
/* From the largest measured sizes, in rising order. There are one to three. */
double tare_predict_bytes(const double *sizes, const double *bytes, size_t count, double size);
/* Each describes the fullest pool in the trial, and returns whether it is within its budget. */
bool tare_batch_predict(const tare_batch_session *session, tare_size_record *record);
bool tare_batch_check_peaks(const tare_batch_session *session, tare_size_record *record);
/* After the pools have settled. */
void tare_batch_lower_baselines(tare_batch_session *session);

/* batch_choice.c */
tare_status tare_batch_choose(tare_batch_session *session);

#endif
