#ifndef TARE_ML_DAMAGE_DAMAGE_H
#define TARE_ML_DAMAGE_DAMAGE_H

#include <tare/damage.h>

#include "ml/damage/grouped_mean.h"

/* Of one row of outputs. */
typedef enum tare_row_measure {
    TARE_DIVERGENCE,
    TARE_AGREEMENT,
    TARE_LOSS,       /* the negated log of the target's probability */
    TARE_ADDED_LOSS, /* over the original's */
    TARE_COSINE_DISTANCE,
    TARE_ROW_MEASURES
} tare_row_measure;

struct tare_damage {
    tare_grouped rows[TARE_ROW_MEASURES];
};

/* The measure that stands for them all. */
static inline const tare_grouped *tare_damage_headline(const tare_damage *damage)
{
    return &damage->rows[damage->rows[TARE_DIVERGENCE].values.count ? TARE_DIVERGENCE
                                                                    : TARE_COSINE_DISTANCE];
}

#endif
