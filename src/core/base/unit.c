#include "core/base/unit.h"

#include <string.h>

#include "core/base/error.h"

static const struct {
    const char *spellings; /* between spaces */
    tare_unit unit;
} known[] = {
    {" s sec secs second seconds ", {"s", 1}},
    {" ms msec millisecond milliseconds ", {"s", 1e-3}},
    {" us µs μs usec microsecond microseconds ", {"s", 1e-6}},
    {" ns nsec nanosecond nanoseconds ", {"s", 1e-9}},
    {" ps ", {"s", 1e-12}},
    {" min minute minutes ", {"s", 60}},
    {" h hour hours ", {"s", 3600}},
    {" B byte bytes ", {"B", 1}},
    {" kB KB ", {"B", 1e3}},
    {" MB ", {"B", 1e6}},
    {" GB ", {"B", 1e9}},
    {" TB ", {"B", 1e12}},
    {" KiB ", {"B", 0x1p10}},
    {" MiB ", {"B", 0x1p20}},
    {" GiB ", {"B", 0x1p30}},
    {" TiB ", {"B", 0x1p40}},
    {" B/s bytes/s ", {"B/s", 1}},
    {" kB/s KB/s ", {"B/s", 1e3}},
    {" MB/s ", {"B/s", 1e6}},
    {" GB/s ", {"B/s", 1e9}},
    {" TB/s ", {"B/s", 1e12}},
    {" KiB/s ", {"B/s", 0x1p10}},
    {" MiB/s ", {"B/s", 0x1p20}},
    {" GiB/s ", {"B/s", 0x1p30}},
    {" items/s items/sec ", {"items/s", 1}},
    {" FLOP/s FLOPS ", {"FLOP/s", 1}},
    {" GFLOP/s GFLOPS ", {"FLOP/s", 1e9}},
    {" TFLOP/s TFLOPS ", {"FLOP/s", 1e12}},
};

static bool is_listed(const char *word, const char *list)
{
    size_t length = strlen(word);

    for (const char *at = list; (at = strstr(at + 1, word));) {
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    }
    return false;
}

tare_unit tare_unit_of(const char *unit)
{
    for (size_t i = 0; *unit && !strchr(unit, ' ') && i < TARE_COUNT_OF(known); i++) {
        if (is_listed(unit, known[i].spellings))
            return known[i].unit;
    }
    return (tare_unit){unit, 1};
}

tare_quantity tare_format_in_base(double value, const char *unit)
{
    tare_unit own = tare_unit_of(unit);

    return tare_format_quantity(value * own.factor, own.base);
}

double tare_unit_ratio(const char *from, const char *to)
{
    if (strcmp(from, to) == 0)
        return 1;

    tare_unit source = tare_unit_of(from), target = tare_unit_of(to);
    return strcmp(source.base, target.base) == 0 ? source.factor / target.factor : NAN;
}

double tare_suffix_factor(const char *suffix, const char *unit)
{
    static const char prefixes[] = "KMGT";
    if (!*suffix)
        return 1;

    const char *prefix = suffix[1] ? NULL : strchr(prefixes, *suffix == 'k' ? 'K' : *suffix);
    if (!prefix)
        return tare_unit_ratio(suffix, unit);
    tare_unit own = tare_unit_of(unit);
    return pow(*own.base == 'B' ? 1024 : 1000, (double)(prefix - prefixes + 1)) / own.factor;
}
