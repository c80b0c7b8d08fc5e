/* Where a series moved to a new level, and views of a history that show it. docs/analyze/history.md
 * explains the method. */
#ifndef TARE_CHANGES_H
#define TARE_CHANGES_H

#include <tare/history.h>

TARE_BEGIN_DECLS

/* How locations of a change are proposed. */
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
     * cycles, trends and random walks. Given one, in squared units of the values, the method runs
     * on the values as they are and all its cuts are reported. */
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
    bool bend;    /* the trend changed, rather than a steady level at once */
} tare_change;

typedef struct tare_changes {
    size_t count;
    const tare_change *const *items; /* by ascending index */
    size_t outlier_count;
    const size_t *outliers; /* ascending indexes of values that left their level only briefly */
    size_t period;          /* of a cycle that was allowed for; otherwise 1 */
    bool searched;          /* false if there were too few values for two levels */
} tare_changes;

/* The values must be finite, oldest first. Too few for two levels, or none, give no change.
 * Time and memory are linear in `count`. */
TARE_API tare_status tare_find_changes(tare_changes **out, const double *values, size_t count,
                                       const tare_change_options *options);
TARE_API void tare_changes_free(tare_changes *changes);

typedef struct tare_history_view {
    size_t size;
    const char *pattern; /* only these names: * stands for any text, and ? for any character */
    const char *metric;  /* only this one */
    size_t last;         /* only the latest so many Runs; indexes then count from the first */
    const tare_change_options *changes;
    const tare_map *baselines; /* from name to id, to mark their Runs */
    /* The rest apply to text only. */
    size_t listed_runs; /* the latest so many come first, if dated; SIZE_MAX for all */
    bool color, markdown;
} tare_history_view;
#define TARE_HISTORY_VIEW_INIT                                                \
    {                                                                         \
        sizeof(tare_history_view), NULL, NULL, 0, NULL, NULL, 0, false, false \
    }

/* The Runs, the trends and their changes, to release with tare_free. The text is safe to print to
 * a terminal. TARE_ERR_NOT_FOUND if the view names what the history does not have. */
TARE_API tare_status tare_history_to_text(char **out, const tare_history *history,
                                          const tare_history_view *view);
TARE_API tare_status tare_history_to_json(char **out, const tare_history *history,
                                          const tare_history_view *view);

TARE_END_DECLS

#endif
