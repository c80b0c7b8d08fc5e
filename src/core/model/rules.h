#ifndef TARE_CORE_MODEL_RULES_H
#define TARE_CORE_MODEL_RULES_H

#include <tare/rules.h>

#include "core/base/array.h"
#include "core/base/pattern_index.h"
#include "core/model/map.h"

enum {
    TARE_MOST_LIMITS = 10000
};

struct tare_rules {
    double threshold; /* for what no limit covers; NaN if not set */
    tare_list limits;
    tare_pattern_index names, metrics; /* of the limits */
    tare_map aliases;                  /* new names by old */
    tare_table metric_defs;
};

/* Adds everything in `source`, which may be NULL. */
tare_status tare_rules_extend(tare_rules *rules, const tare_rules *source);

/* The name that `name` has come to through every renaming. `rules` may be NULL. */
const char *tare_rules_latest_name(const tare_rules *rules, const char *name);

/* `rules` may be NULL. */
static inline const tare_metric_def *tare_rules_metric_def(const tare_rules *rules,
                                                           const char *name)
{
    return rules ? tare_table_get(&rules->metric_defs, name) : NULL;
}

#endif
