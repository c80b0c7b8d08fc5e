#include "render/scale.h"

#include <string.h>

#include "core/base/number.h"
#include "core/base/unit.h"

static const double wide_span = 50, padding = 0.04, narrowest = 0.02, largest = 1e150;

void tare_scale_include(tare_scale *scale, double value)
{
    bool must_be_positive = scale->kind == TARE_SCALE_LOG || scale->kind == TARE_SCALE_RATIO;
    if (!(fabs(value) < largest) || (must_be_positive && value < 1 / largest))
        return;

    scale->low = scale->has_values ? fmin(scale->low, value) : value;
    scale->high = scale->has_values ? fmax(scale->high, value) : value;
    scale->has_values = true;
}

void tare_scale_include_ratio(tare_scale *scale, double ratio, double lower, double upper)
{
    tare_scale_include(scale, ratio);
    if (lower < upper) {
        tare_scale_include(scale, fmax(lower, ratio / 1.5));
        tare_scale_include(scale, fmin(upper, ratio * 1.5));
    }
}

static double forward(const tare_scale *scale, double value)
{
    return scale->is_log ? log(value) : value;
}

static double back(const tare_scale *scale, double place)
{
    return scale->is_log ? exp(place) : place;
}

void tare_scale_settle(tare_scale *scale)
{
    if (scale->kind == TARE_SCALE_FROM_ZERO)
        tare_scale_include(scale, 0);
    if (scale->kind == TARE_SCALE_RATIO || !scale->has_values)
        tare_scale_include(scale, 1);
    scale->is_log = scale->kind == TARE_SCALE_LOG || scale->kind == TARE_SCALE_RATIO ||
                    (scale->kind == TARE_SCALE_AUTO && scale->low > 1 / largest &&
                     scale->high > wide_span * scale->low);

    double low = forward(scale, scale->low), high = forward(scale, scale->high);
    double size = scale->is_log ? 1 : fmax(fabs(low), fabs(high));
    double least_width =
        size < 1 / largest || scale->kind == TARE_SCALE_COUNT ? 1 : narrowest * size;
    double margin = fmax(padding * (high - low), (least_width - (high - low)) / 2);
    scale->low = back(scale, low == 0 && scale->kind == TARE_SCALE_FROM_ZERO ? 0 : low - margin);
    scale->high = back(scale, high + margin);
}

double tare_scale_percent(const tare_scale *scale, double value)
{
    double low = forward(scale, scale->low);

    return fmin(100,
                fmax(0, 100 * (forward(scale, value) - low) / (forward(scale, scale->high) - low)));
}

double tare_scale_value_at(const tare_scale *scale, double percent)
{
    double low = forward(scale, scale->low);

    return back(scale, low + percent / 100 * (forward(scale, scale->high) - low));
}

static double round_step(double least)
{
    double power = pow(10, floor(log10(least)));

    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

static size_t multiples(double *ticks, size_t most, double low, double high, double step)
{
    size_t count = 0;

    for (double first = ceil(low / step); count < most && (first + (double)count) * step <= high;
         count++)
        ticks[count] = (first + (double)count) * step + 0.0;
    return count;
}

/* 1, 2, 5, 10 and so on, or 1, 3, 10 if those are too many. 0 if these are too. */
static size_t within_decades(double *ticks, size_t most, double low, double high)
{
    static const double mantissas[][3] = {{1, 2, 5}, {1, 3, NAN}};
    size_t count = most + 1;

    for (size_t set = 0; set < 2 && count > most; set++) {
        count = 0;
        for (int step = 0; step < 3 * TARE_MOST_TICKS; step++) {
            double tick = mantissas[set][step % 3] * pow(10, floor(log10(low) + floor(step / 3.0)));
            if (tick >= low && tick <= high && count++ < most)
                ticks[count - 1] = tick;
        }
    }
    return count > most ? 0 : count;
}

static bool is_binary(tare_unit unit)
{
    return strcmp(unit.base, "B") == 0 || strcmp(unit.base, "B/s") == 0;
}

/* That of the largest value, up to Ti. */
static double binary_prefix(const tare_scale *scale, tare_unit unit)
{
    double largest_bytes = fmax(1, fmax(-scale->low, scale->high) * unit.factor);

    return pow(1024, fmin(4, floor(log2(largest_bytes) / 10)));
}

static bool has_log_ticks(const tare_scale *scale, double radix)
{
    return scale->is_log && scale->high > (radix == 2 ? 4 : 10) * scale->low;
}

/* In base units, where bytes are round in powers of 1,024. */
static size_t base_ticks(double *ticks, size_t most, const tare_scale *scale, tare_unit unit)
{
    double low = scale->low * unit.factor, high = scale->high * unit.factor;
    double origin = scale->kind == TARE_SCALE_RATIO,
           radix = is_binary(unit) || (origin == 1 && high < 30 * low) ? 2 : 10;
    size_t count;

    if (radix == 10 && has_log_ticks(scale, radix) &&
        (count = within_decades(ticks, most, low, high)))
        return count;
    if (has_log_ticks(scale, radix)) {
        low = log(low) / log(radix);
        high = log(high) / log(radix);
        count = multiples(ticks, most, low, high, ceil((high - low) / (double)most + 1e-9));
        for (size_t i = 0; i < count; i++)
            ticks[i] = pow(radix, ticks[i]);
        return count;
    }

    double prefix = is_binary(unit) ? binary_prefix(scale, unit) : 1;
    double step = prefix * round_step((high - low) / prefix / ((double)most - 0.01));
    count = multiples(ticks, most, low - origin, high - origin,
                      scale->kind == TARE_SCALE_COUNT ? fmax(1, step) : step);
    for (size_t i = 0; i < count; i++)
        ticks[i] += origin;
    return count;
}

size_t tare_scale_ticks(double *ticks, size_t most, const tare_scale *scale)
{
    tare_unit unit = tare_unit_of(scale->unit);
    size_t count = base_ticks(ticks, most, scale, unit);

    for (size_t i = 0; i < count; i++)
        ticks[i] /= unit.factor;
    return count;
}

tare_quantity tare_scale_label(const tare_scale *scale, double value)
{
    tare_quantity full = tare_format_in_base(value, scale->unit), label;
    char *rest;
    double number = tare_read_double(full.text, &rest);

    if (scale->kind != TARE_SCALE_RATIO)
        tare_format(label.text, sizeof label.text, "%.7g%s", number,
                    rest + (strcmp(rest, " %") == 0 || strcmp(rest, " ×") == 0));
    else if (value >= 2 || value < 0.1)
        tare_format(label.text, sizeof label.text, "%.3g×", value);
    else
        tare_format(label.text, sizeof label.text, fabs(value - 1) < 1e-9 ? "%.0f%%" : "%+.3g%%",
                    fabs(value - 1) < 1e-9 ? 0 : 100 * (value - 1));
    return label;
}

const char *tare_scale_long_unit(const tare_scale *scale)
{
    const char *unit = tare_unit_of(scale->unit).base;

    return strlen(unit) > strlen("B/s") ? unit : NULL;
}

tare_quantity tare_scale_tick_label(const tare_scale *scale, double value)
{
    tare_quantity label = tare_scale_label(scale, value);
    const char *unit = tare_scale_long_unit(scale);
    char *place = unit ? strstr(label.text, unit) : NULL;
    tare_unit base = tare_unit_of(scale->unit);

    /* Even steps of bytes are only round in one prefix: 0.2 MiB, and not 204.8 KiB. */
    if (is_binary(base) && !has_log_ticks(scale, 2) && value != 0) {
        double prefix = binary_prefix(scale, base);
        tare_format(label.text, sizeof label.text, "%.7g%s", value * base.factor / prefix,
                    strchr(tare_format_quantity(prefix, base.base).text, ' '));
    }
    if (place)
        *place = '\0';
    return label;
}
