#include <tare/units.h>

#include <string.h>

#include "core/base/error.h"
#include "core/base/number.h"
#include "core/base/unit.h"

typedef struct scale {
    const char *name;
    double factor;
} scale;

/* Returns what follows the number, or NULL if `text` does not begin with a usable one. */
static const char *read_magnitude(double *value, const char *text)
{
    char *end;

    *value = tare_read_double(text, &end);
    if (end == text || !isfinite(*value) || *value < 0)
        return NULL;
    return end + strspn(end, " ");
}

tare_status tare_parse_seconds(double *seconds, const char *text)
{
    static const scale units[] = {{"", 1},      {"s", 1},  {"ms", 1e-3}, {"us", 1e-6}, {"µs", 1e-6},
                                  {"ns", 1e-9}, {"m", 60}, {"min", 60},  {"h", 3600}};
    TARE_REQUIRE(seconds);
    TARE_REQUIRE(text);

    double value;
    const char *unit = read_magnitude(&value, text);
    for (size_t i = 0; unit && i < TARE_COUNT_OF(units); i++) {
        if (strcmp(unit, units[i].name) == 0 && isfinite(value * units[i].factor)) {
            *seconds = value * units[i].factor;
            return TARE_OK;
        }
    }
    return tare_fail(TARE_ERR_ARGUMENT, "'%s' is not a duration such as 5, 200ms or 2min", text);
}

tare_status tare_parse_fraction(double *fraction, const char *text)
{
    TARE_REQUIRE(fraction);
    TARE_REQUIRE(text);

    double value;
    const char *unit = read_magnitude(&value, text);
    if (!unit || (*unit && strcmp(unit, "%") != 0))
        return tare_fail(TARE_ERR_ARGUMENT, "'%s' is not a share such as 2%% or 0.02", text);
    if (!*unit && value >= 1)
        return tare_fail(TARE_ERR_ARGUMENT, "'%s' is ambiguous: write %g%% or %g%%", text, value,
                         100 * value);
    *fraction = *unit ? value / 100 : value;
    return TARE_OK;
}

/* The largest of the ascending scales at which `magnitude` rounds to at least 1. */
static scale fitting_scale(double magnitude, const scale *scales, size_t count)
{
    while (count > 1 && magnitude < 0.99995 * scales[count - 1].factor)
        count--;
    return scales[count - 1];
}

static scale choose_scale(double magnitude, const char *unit)
{
    static const scale small[] = {{"n", 1e-9}, {"µ", 1e-6}, {"m", 1e-3}, {"", 1}};
    static const scale large[] = {{"", 1}, {"k", 1e3}, {"M", 1e6}, {"G", 1e9}, {"T", 1e12}};
    static const scale binary[] = {
        {"", 1}, {"Ki", 0x1p10}, {"Mi", 0x1p20}, {"Gi", 0x1p30}, {"Ti", 0x1p40}};

    if (strcmp(unit, "s") == 0 && magnitude > 0)
        return fitting_scale(magnitude, small, TARE_COUNT_OF(small));
    if (strcmp(unit, "B") == 0 || strcmp(unit, "B/s") == 0)
        return fitting_scale(magnitude, binary, TARE_COUNT_OF(binary));
    if (strcmp(unit, "items/s") == 0 || strcmp(unit, "FLOP/s") == 0 || strcmp(unit, "FLOP") == 0 ||
        strcmp(unit, "Hz") == 0)
        return fitting_scale(magnitude, large, TARE_COUNT_OF(large));
    return large[0];
}

tare_quantity tare_format_quantity(double value, const char *unit)
{
    tare_quantity quantity = {"unknown"};
    if (isnan(value))
        return quantity;
    if (!unit)
        unit = "";

    scale chosen = choose_scale(fabs(value), unit);
    double scaled = value / chosen.factor;
    double size = fabs(scaled);
    bool is_count = chosen.factor == 1 && scaled == rint(scaled) && strcmp(unit, "s") != 0;
    int decimals = is_count || size >= 999.95 ? 0 : size >= 99.995 ? 1 : size >= 9.9995 ? 2 : 3;
    char number[32];
    if (size >= 1e12 || (size > 0 && size < 0.1))
        tare_format(number, sizeof number, "%.4g", scaled);
    else
        tare_format(number, sizeof number, "%.*f", decimals, scaled);

    /* "1.5 M items/s" reads better than "1.5 Mitems/s". */
    const char *gap = *chosen.name && unit[0] == 'i' ? " " : "";
    tare_format(quantity.text, sizeof quantity.text, "%s%s%s%s%s", number, *unit ? " " : "",
                chosen.name, gap, unit);
    return quantity;
}

tare_quantity tare_say_duration(double seconds)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"days", 86400}, {"h", 3600}, {"min", 60}, {"s", 1}};
    size_t at = 0;
    tare_quantity out;

    while (at + 1 < TARE_COUNT_OF(units) && !(seconds >= 2 * units[at].seconds))
        at++;
    double count = seconds / units[at].seconds;
    tare_format(out.text, sizeof out.text, count < 1e9 ? "%.*f %s" : "%.*e %s", count < 9.95, count,
                units[at].name);
    return out;
}

tare_status tare_parse_budget(uint64_t *out, const char *text, uint64_t whole_bytes)
{
    char *suffix;
    TARE_REQUIRE(out);
    TARE_REQUIRE(text);

    double number = tare_read_double(text, &suffix);
    bool is_number = suffix > text && number >= 0 && (*suffix || number == floor(number));
    suffix += strspn(suffix, " ");
    double bytes = strcmp(suffix, "%") == 0 ? number * (double)whole_bytes / 100
                                            : number * tare_suffix_factor(suffix, "B");
    if (!is_number || isnan(bytes))
        return tare_fail(TARE_ERR_ARGUMENT,
                         "'%.60s' is not a budget such as 1500000, 500MB, 2GiB or 50%%", text);
    if (bytes > 0x1p63)
        return tare_fail(TARE_ERR_ARGUMENT, "'%.60s' is over the largest budget, 2^63 bytes", text);
    *out = (uint64_t)bytes;
    return TARE_OK;
}
