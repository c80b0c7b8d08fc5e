/* Ratios in words. */
#ifndef TARE_RENDER_RATIO_H
#define TARE_RENDER_RATIO_H

#include "core/stats/verdict.h"

typedef struct tare_phrase {
    char text[160];
} tare_phrase;

typedef struct tare_wording {
    const char *verb, *more, *less;
} tare_wording;

/* "3.2% slower" */
tare_phrase tare_say_change(tare_evidence evidence, tare_wording words);

/* "2.9% to 3.5%" on one side of no change; "1.2% faster to 3.5% slower" across it. */
tare_phrase tare_say_range(tare_evidence evidence, tare_wording words);

#endif
