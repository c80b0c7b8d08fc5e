/* What sets the schemes apart. */
#ifndef TARE_ML_QUANT_SCHEME_H
#define TARE_ML_QUANT_SCHEME_H

#include <tare/quant.h>

enum {
    TARE_SCHEME_COUNT = TARE_SCHEME_BINARY + 1
};

typedef enum tare_rounding {
    TARE_ROUND_FLOAT,
    TARE_ROUND_AFFINE,
    TARE_ROUND_SYMMETRIC,
    TARE_ROUND_TERNARY,
    TARE_ROUND_BINARY
} tare_rounding;

/* The weights that share a scale and a zero point. */
typedef enum tare_sharing {
    TARE_PER_MATRIX,
    TARE_PER_ROW,
    TARE_PER_GROUP
} tare_sharing;

typedef struct tare_scheme_facts {
    const char *name;
    unsigned bits;
    tare_rounding rounding;
    tare_sharing sharing;
} tare_scheme_facts;

extern const tare_scheme_facts tare_schemes[TARE_SCHEME_COUNT];

tare_status tare_check_scheme(tare_scheme scheme);
tare_status tare_check_shape(size_t rows, size_t columns);

#endif
