/* An axis. Begin with a title, a unit and a kind, include every value, and then settle it. */
#ifndef TARE_RENDER_SCALE_H
#define TARE_RENDER_SCALE_H

#include <tare/units.h>

typedef enum tare_scale_kind {
    TARE_SCALE_AUTO, /* logarithmic if the values span a wide range */
    TARE_SCALE_FROM_ZERO,
    TARE_SCALE_LOG,
    TARE_SCALE_COUNT, /* of whole numbers */
    TARE_SCALE_RATIO  /* logarithmic about 1, and labelled as changes */
} tare_scale_kind;

typedef struct tare_scale {
    const char *title, *unit;
    tare_scale_kind kind;
    bool has_values, is_log;
    double low, high;
} tare_scale;

enum {
    TARE_MOST_TICKS = 8
};

void tare_scale_include(tare_scale *scale, double value);
/* One wild interval must not squeeze the rest, so it may run off the end. */
void tare_scale_include_ratio(tare_scale *scale, double ratio, double lower, double upper);
void tare_scale_settle(tare_scale *scale);

/* From 0 to 100, at which a value beyond the ends is held. */
double tare_scale_percent(const tare_scale *scale, double value);
double tare_scale_value_at(const tare_scale *scale, double percent);

/* At most `most` round values. Returns how many. */
size_t tare_scale_ticks(double *ticks, size_t most, const tare_scale *scale);
/* With its unit, and without idle zeros. */
tare_quantity tare_scale_label(const tare_scale *scale, double value);
/* A unit too long for every tick, which the axis's title then has; or NULL. */
const char *tare_scale_long_unit(const tare_scale *scale);
tare_quantity tare_scale_tick_label(const tare_scale *scale, double value);

#endif
