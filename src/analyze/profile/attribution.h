/* Which functions differ between paired profiles. docs/measure/explaining.md has the method. */
#ifndef TARE_ANALYZE_PROFILE_ATTRIBUTION_H
#define TARE_ANALYZE_PROFILE_ATTRIBUTION_H

#include "analyze/profile/paired_profiles.h"
#include "core/base/buffer.h"
#include "core/model/explanation.h"

enum {
    TARE_MOST_TESTED = 100
};

/* Their names are borrowed from the profiles. */
typedef struct tare_attributions {
    tare_attribution found[TARE_MOST_TESTED]; /* the largest first, and what moved last */
    size_t count;
    size_t tested;
    bool has_enough_pairs; /* for any verdict */
    double explained;      /* the sum of the shares that did not merely move */
    double change;         /* of the profiles' totals, as a fraction */
    double widest;         /* the most that a function which is not named could have changed */
} tare_attributions;

/* The confidence, or 0 for 0.95, holds over all functions, and over `subjects` such tests.
 * `is_last_look` is for pairs that ended for a reason other than what they show. */
tare_status tare_attribute(tare_attributions *out, const tare_paired_profiles *profiles,
                           double confidence, size_t subjects, bool is_last_look);

/* The tree as text, with those functions marked. See tare_explanation. */
void tare_add_differential_stacks(tare_buffer *out, const tare_paired_profiles *profiles,
                                  const tare_attributions *attributions);

#endif
