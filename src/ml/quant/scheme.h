/* What sets the schemes apart. */
#ifndef TARE_ML_QUANT_SCHEME_H
#define TARE_ML_QUANT_SCHEME_H

#include <tare/quant.h>

enum {
    TARE_SCHEME_COUNT = TARE_SCHEME_MXFP4 + 1 /* with a gap, which has no name */
};

/* A bit for each scheme. */
typedef uint32_t tare_scheme_set;
#define TARE_ONLY(scheme) ((tare_scheme_set)1 << (scheme))
#define TARE_FIRST_SCHEMES (TARE_ONLY(TARE_SCHEME_BINARY + 1) - 1) /* fp32 and ten more */

/* The first of the set from `scheme` on, or TARE_SCHEME_COUNT. */
static inline tare_scheme tare_scheme_from(tare_scheme_set set, unsigned scheme)
{
    return (tare_scheme)__builtin_ctz(set >> scheme << scheme | TARE_ONLY(TARE_SCHEME_COUNT));
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `scheme` is declared here */
#define TARE_EACH_SCHEME(scheme, set)                                                    \
    for (tare_scheme scheme = tare_scheme_from(set, 0); (int)scheme < TARE_SCHEME_COUNT; \
         scheme = tare_scheme_from(set, scheme + 1))
/* NOLINTEND(bugprone-macro-parentheses) */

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
    tare_scheme
        format; /* itself if it is one of GGUF's, whose rules are in block_format.h; else 0 */
} tare_scheme_facts;

extern const tare_scheme_facts tare_schemes[TARE_SCHEME_COUNT];

tare_status tare_check_scheme(tare_scheme scheme);
tare_status tare_check_shape(size_t rows, size_t columns);

#endif
