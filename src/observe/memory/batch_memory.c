/* Whether a batch size fits, before it runs and after. */
#include <string.h>

#include "observe/memory/batch_search.h"

enum {
    FITTED_SIZES = 3
};

static const double safety_margin = 0.1; /* of the predicted increase */
static const double steepest_power = 3;

/* The rise from `from` to `to` of size^power. */
static double rise(double from, double to, double power)
{
    return pow(to, power) - pow(from, power);
}

/* The power at which a + b * size^power passes through all three, found by bisection. */
static double fit_power(const double *sizes, const double *bytes)
{
    double low = 1, high = steepest_power;

    for (int i = 0; i < 40; i++) {
        double power = (low + high) / 2;
        double ratio = rise(sizes[1], sizes[2], power) / rise(sizes[0], sizes[1], power);
        *(ratio * (bytes[1] - bytes[0]) < bytes[2] - bytes[1] ? &low : &high) = power;
    }
    return low;
}

/* A sum of a linear and a square term, such as attention's, outgrows any power fitted to it. */
static double parabola_increase(const double *sizes, const double *bytes, double size)
{
    double earlier = (bytes[1] - bytes[0]) / (sizes[1] - sizes[0]);
    double later = (bytes[2] - bytes[1]) / (sizes[2] - sizes[1]);
    double bend = (later - earlier) / (sizes[2] - sizes[0]);

    return (size - sizes[2]) * (later + bend * (size - sizes[1]));
}

/* With too few sizes to see a curve, the guess leans to the safe side: one size is all
 * proportional, and two lie on a square. */
double tare_predict_bytes(const double *sizes, const double *bytes, size_t count, double size)
{
    size_t last = count - 1;
    double increase = bytes[last] * (size / sizes[last] - 1);

    if (count > 1) {
        double power = count == FITTED_SIZES ? fit_power(sizes, bytes) : 2;
        increase = (bytes[last] - bytes[last - 1]) * rise(sizes[last], size, power) /
                   rise(sizes[last - 1], sizes[last], power);
    }
    if (count == FITTED_SIZES)
        increase = fmax(increase, parabola_increase(sizes, bytes, size));
    return bytes[last] + (1 + safety_margin) * fmax(increase, 0);
}

static double predict(const tare_batch_search *search, size_t pool, size_t size)
{
    double sizes[FITTED_SIZES], bytes[FITTED_SIZES];
    size_t first = FITTED_SIZES;

    for (size_t i = search->records.count; i-- > 0 && first > 0;) {
        const tare_size_record *record = search->records.items[i];
        if (record->trial.outcome != TARE_BATCH_MEASURED)
            continue;
        sizes[--first] = (double)record->trial.batch_size;
        bytes[first] = record->memory[pool].basis_bytes;
    }
    if (first == FITTED_SIZES)
        return NAN;
    return tare_predict_bytes(sizes + first, bytes + first, FITTED_SIZES - first, (double)size);
}

/* With what the pools that are part of it take. */
static tare_size_memory need_of(const tare_pools *pools, const tare_size_record *record,
                                size_t pool)
{
    tare_size_memory need = record->memory[pool];

    for (size_t i = 0; i < pools->count; i++) {
        const char *whole = pools->each[i].gauge.part_of;
        if (i != pool && whole && strcmp(whole, pools->each[pool].gauge.name) == 0) {
            need.peak_bytes += record->memory[i].peak_bytes;
            need.predicted_bytes += record->memory[i].predicted_bytes;
        }
    }
    return need;
}

static bool describe_fullest(const tare_batch_session *session, tare_size_record *record)
{
    double fullest = -1;

    for (size_t i = 0; i < session->pools.count; i++) {
        tare_size_memory need = need_of(&session->pools, record, i);
        double bytes = isnan(need.peak_bytes) ? need.predicted_bytes : need.peak_bytes;
        double share = fmax(bytes / session->budget_bytes[i], 0); /* 0 if either is unknown */
        if (share <= fullest)
            continue;
        fullest = share;
        record->trial.pool = session->search->pool_names.items[i];
        record->trial.peak_bytes = need.peak_bytes;
        record->trial.predicted_bytes = need.predicted_bytes;
        record->trial.budget_bytes = session->budget_bytes[i];
    }
    return fullest <= 1;
}

bool tare_batch_predict(const tare_batch_session *session, tare_size_record *record)
{
    for (size_t i = 0; i < session->pools.count; i++)
        record->memory[i] =
            (tare_size_memory){NAN, predict(session->search, i, record->trial.batch_size), NAN};
    return describe_fullest(session, record);
}

bool tare_batch_check_peaks(const tare_batch_session *session, tare_size_record *record)
{
    for (size_t i = 0; i < session->pools.count; i++) {
        tare_size_memory *memory = &record->memory[i];
        double span = fmax(0, session->pools.each[i].peak_bytes - session->baseline_bytes[i]);
        memory->peak_bytes = fmax(memory->peak_bytes, span);
        /* The very first call also loads and compiles, which says nothing about larger sizes. */
        memory->basis_bytes =
            record == session->search->records.items[0] ? span : memory->peak_bytes;
    }
    return describe_fullest(session, record);
}

/* Memory from before the search may go during it, freed by another thread or paged out. That hid as
 * much of the last size's peak, and would hide as much of every later one. */
void tare_batch_lower_baselines(tare_batch_session *session)
{
    for (size_t i = 0; i < session->pools.count; i++) {
        double fall = fmax(0, session->baseline_bytes[i] - session->pools.each[i].level.used_bytes);
        session->baseline_bytes[i] -= fall;
        session->held->memory[i].basis_bytes += fall;
    }
}
