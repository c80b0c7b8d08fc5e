#include "ml/damage/damage.h"

#include <stdlib.h>

tare_status tare_damage_new(tare_damage **out)
{
    TARE_REQUIRE(out);
    *out = calloc(1, sizeof **out);
    return *out ? TARE_OK : tare_fail_memory();
}

void tare_damage_free(tare_damage *damage)
{
    for (size_t i = 0; damage && i < TARE_ROW_MEASURES; i++)
        tare_grouped_clear(&damage->rows[i]);
    free(damage);
}

static tare_status add_value(tare_damage *damage, tare_row_measure measure, double value)
{
    return tare_doubles_push(&damage->rows[measure].values, value);
}

/* Rounding can leave a distance just below zero. */
static tare_status add_distance(tare_damage *damage, tare_row_measure measure, double value)
{
    return add_value(damage, measure, isnan(value) ? INFINITY : fmax(value, 0));
}

static tare_status end_input(tare_damage *damage)
{
    for (size_t i = 0; i < TARE_ROW_MEASURES; i++)
        TARE_TRY(tare_grouped_end(&damage->rows[i]));
    return TARE_OK;
}

static tare_status check_input(const tare_damage *damage, const float *original,
                               const float *variant, size_t width)
{
    return damage && original && variant && width > 0
               ? TARE_OK
               : tare_fail(TARE_ERR_ARGUMENT, "an input needs a damage, both outputs and a width");
}

static tare_status refuse_row(size_t row)
{
    return tare_fail(TARE_ERR_ARGUMENT, "the original model's output is not finite in row %zu",
                     row);
}

static size_t top_of(const float *logits, size_t width)
{
    size_t top = 0;

    for (size_t i = 1; i < width; i++)
        top = logits[i] > logits[top] ? i : top;
    return top;
}

static tare_status add_logits(tare_damage *damage, const float *original, const float *variant,
                              size_t width, int64_t target, size_t row)
{
    size_t top = top_of(original, width), own_top = top_of(variant, width);
    double total = 0, own_total = 0, gaps = 0;

    for (size_t i = 0; i < width; i++) {
        double odds = exp((double)original[i] - original[top]);
        total += odds;
        own_total += exp((double)variant[i] - variant[own_top]);
        gaps +=
            odds > 0 ? odds * ((double)original[i] - variant[i]) : 0; /* a masked class is -inf */
    }
    if (isnan(total))
        return refuse_row(row);
    if (target >= (int64_t)width)
        return tare_fail(TARE_ERR_ARGUMENT,
                         "the target of row %zu is %lld, but there are %zu classes", row,
                         (long long)target, width);

    double log_total = original[top] + log(total),
           own_log_total = variant[own_top] + log(own_total);
    TARE_TRY(add_distance(damage, TARE_DIVERGENCE, gaps / total + (own_log_total - log_total)));
    TARE_TRY(add_value(damage, TARE_AGREEMENT, top == own_top && !isnan(own_total)));
    if (target < 0)
        return TARE_OK;

    double loss = own_log_total - variant[target];
    TARE_TRY(add_value(damage, TARE_LOSS, loss));
    return add_value(damage, TARE_ADDED_LOSS, loss - (log_total - original[target]));
}

tare_status tare_damage_add_logits(tare_damage *damage, const float *original, const float *variant,
                                   size_t rows, size_t width, const int64_t *targets)
{
    TARE_TRY(check_input(damage, original, variant, width));

    for (size_t row = 0; row < rows; row++) {
        TARE_TRY(tare_check_interrupt());
        TARE_TRY(add_logits(damage, original + row * width, variant + row * width, width,
                            targets ? targets[row] : -1, row));
    }
    return end_input(damage);
}

tare_status tare_damage_add_embeddings(tare_damage *damage, const float *original,
                                       const float *variant, size_t rows, size_t width)
{
    TARE_TRY(check_input(damage, original, variant, width));

    for (size_t row = 0; row < rows; row++) {
        double product = 0, squares = 0, own_squares = 0;
        for (size_t i = row * width; i < (row + 1) * width; i++) {
            product += (double)original[i] * variant[i];
            squares += (double)original[i] * original[i];
            own_squares += (double)variant[i] * variant[i];
        }
        if (!isfinite(squares))
            return refuse_row(row);
        /* A row of zeros has no direction: it is like another such row, and unlike any other. */
        double cosine = squares * own_squares == 0 ? squares == own_squares
                                                   : product / sqrt(squares * own_squares);
        TARE_TRY(add_distance(damage, TARE_COSINE_DISTANCE, 1 - cosine));
    }
    return end_input(damage);
}

tare_status tare_damage_estimate(tare_interval *out, const tare_damage *damage)
{
    TARE_REQUIRE(out);
    TARE_REQUIRE(damage);

    *out = tare_grouped_positive_mean(tare_damage_headline(damage));
    return isnan(out->estimate) ? tare_fail(TARE_ERR_ARGUMENT, "there are no outputs to compare")
                                : TARE_OK;
}
