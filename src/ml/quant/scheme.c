#include "ml/quant/scheme.h"

#include <strings.h>

#include "core/base/number.h"

enum {
    LONGEST_SIDE = 1 << 24 /* the sum of a row of rounded inputs then fits 32 bits */
};

const tare_scheme_facts tare_schemes[TARE_SCHEME_COUNT] = {
    {"fp32", 32, TARE_ROUND_FLOAT, TARE_PER_MATRIX},
    {"mixed_precision", 16, TARE_ROUND_FLOAT, TARE_PER_MATRIX},
    {"per_tensor_affine", 8, TARE_ROUND_AFFINE, TARE_PER_MATRIX},
    {"per_channel_affine", 8, TARE_ROUND_AFFINE, TARE_PER_ROW},
    {"per_tensor_symmetric", 8, TARE_ROUND_SYMMETRIC, TARE_PER_MATRIX},
    {"per_channel_symmetric", 8, TARE_ROUND_SYMMETRIC, TARE_PER_ROW},
    {"group_wise", 8, TARE_ROUND_AFFINE, TARE_PER_GROUP},
    {"int4_per_tensor", 4, TARE_ROUND_AFFINE, TARE_PER_MATRIX},
    {"int4_per_channel", 4, TARE_ROUND_AFFINE, TARE_PER_ROW},
    {"ternary", 2, TARE_ROUND_TERNARY, TARE_PER_MATRIX},
    {"binary", 1, TARE_ROUND_BINARY, TARE_PER_MATRIX},
    {0},
    {"q8_0", 8, .format = TARE_SCHEME_Q8_0},
    {"q5_0", 5, .format = TARE_SCHEME_Q5_0},
    {"q4_0", 4, .format = TARE_SCHEME_Q4_0},
    {"q4_k", 4, .format = TARE_SCHEME_Q4_K},
    {"q6_k", 6, .format = TARE_SCHEME_Q6_K},
    {"mxfp4", 4, .format = TARE_SCHEME_MXFP4},
};

const char *tare_scheme_name(tare_scheme scheme)
{
    return (size_t)scheme < TARE_SCHEME_COUNT ? tare_schemes[scheme].name : NULL;
}

tare_status tare_scheme_find(tare_scheme *out, const char *name)
{
    char known[320];
    size_t length = 0;
    TARE_REQUIRE(out);
    TARE_REQUIRE(name);

    for (int i = 0; i < TARE_SCHEME_COUNT; i++) {
        *out = (tare_scheme)i;
        if (!tare_schemes[i].name)
            continue;
        if (strcasecmp(name, tare_schemes[i].name) == 0)
            return TARE_OK;
        length += tare_format(known + length, sizeof known - length, "%s%s", i ? ", " : "",
                              tare_schemes[i].name);
    }
    return tare_fail(TARE_ERR_ARGUMENT, "'%.60s' is not a scheme: use one of %s", name, known);
}

tare_status tare_check_scheme(tare_scheme scheme)
{
    return tare_scheme_name(scheme)
               ? TARE_OK
               : tare_fail(TARE_ERR_ARGUMENT, "there is no scheme %d", (int)scheme);
}

tare_status tare_check_shape(size_t rows, size_t columns)
{
    if (rows >= 1 && rows <= LONGEST_SIDE && columns >= 1 && columns <= LONGEST_SIDE)
        return TARE_OK;
    return tare_fail(TARE_ERR_ARGUMENT, "the shape is %zux%zu: each side must be from 1 to %d",
                     rows, columns, LONGEST_SIDE);
}
