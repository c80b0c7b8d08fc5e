/* Where a series moved to a new level. docs/history.md explains the method. */
#ifndef TARE_CHANGES_H
#define TARE_CHANGES_H

#include <tare/base.h>

TARE_BEGIN_DECLS

/* How places for a change are proposed. */
typedef enum tare_change_method {
    TARE_CHANGES_PELT = 0,   /* the division with the least squared error plus penalties */
    TARE_CHANGES_BINSEG = 1, /* the best single cut, then the best in each part, and so on */
    TARE_CHANGES_WINDOW = 2  /* peaks of the gain in a sliding window of twice `min_size` */
} tare_change_method;

typedef struct tare_change_options {
    size_t size;
    tare_change_method method;
    size_t min_size; /* the fewest values that make a level; default 3, at most 1000 */
    /* By default the penalty follows the noise, and every proposal is tested against spikes,
     * cycles, trends and wander. Given one, in squared units of the values, the method runs on
     * the values as they are and all its cuts are reported. */
    double penalty;
} tare_change_options;
#define TARE_CHANGE_OPTIONS_INIT                             \
    {                                                        \
        sizeof(tare_change_options), TARE_CHANGES_PELT, 0, 0 \
    }

typedef struct tare_change {
    size_t index; /* the first value of the new level */
    /* Means up to the neighbouring changes, without outliers and cycles. For a step in a series
     * that drifts, of the nearest values only. */
    double before, after;
    double shift; /* after - before */
    bool bend;    /* the slope changed, rather than the level at once */
} tare_change;

typedef struct tare_changes {
    size_t count;
    const tare_change *const *items; /* by ascending index */
    size_t outlier_count;
    const size_t *outliers; /* ascending indexes of values that left their level only briefly */
    size_t period;          /* of a cycle that was allowed for; otherwise 1 */
} tare_changes;

/* The values must be finite, oldest first. Too few for two levels, or none, give no change.
 * Time and memory are linear in `count`. */
TARE_API tare_status tare_find_changes(tare_changes **out, const double *values, size_t count,
                                       const tare_change_options *options);
TARE_API void tare_changes_free(tare_changes *changes);

TARE_END_DECLS

#endif
