#include "measure/suite/axis.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/buffer.h"
#include "core/base/number.h"

/* Reads digits with an optional Ki, Mi or Gi, and moves past them. NaN if there are none. */
static double take_number(const char **at)
{
    static const char prefixes[] = "KMG";
    char *end;
    if (!isdigit((unsigned char)(*at)[**at == '-']))
        return NAN;

    double number = tare_read_double(*at, &end);
    end -= end[-1] == '.'; /* the first dot of a range */
    const char *prefix = *end && end[1] == 'i' ? strchr(prefixes, *end) : NULL;
    *at = prefix ? end + 2 : end;
    return prefix ? ldexp(number, 10 * (int)(prefix - prefixes + 1)) : number;
}

static tare_status add_number(tare_axis *axis, double number)
{
    if (axis->values.count >= TARE_MOST_CASES)
        return tare_fail(TARE_ERR_ARGUMENT, "it has more than %d values", TARE_MOST_CASES);
    return tare_list_printf(&axis->values, "%.15g", number);
}

/* `text` is what follows the two dots. */
static tare_status add_range(tare_axis *axis, double first, const char *text)
{
    double last = take_number(&text);
    bool multiplies = *text == '*', has_step = multiplies || *text == '+';
    text += has_step;
    double step = has_step ? take_number(&text) : 1;

    if (*text || !(first <= last && isfinite(last - first)) ||
        !(multiplies ? step > 1 && first > 0 : step > 0))
        return tare_fail(TARE_ERR_ARGUMENT, "a range rises, as in 1..8, 0..100+25 or 1Ki..1Mi*4");
    for (size_t i = 0;; i++) {
        double value = multiplies ? first * pow(step, (double)i) : first + step * (double)i;
        if (!(value <= last + 1e-12 * (last - first)))
            return TARE_OK;
        TARE_TRY(add_number(axis, value));
    }
}

static tare_status add_item(tare_axis *axis, const char *item, bool is_plain)
{
    const char *rest = item;
    double number = is_plain ? NAN : take_number(&rest);

    if (!isnan(number) && strncmp(rest, "..", 2) == 0)
        return add_range(axis, number, rest + 2);
    if (!isnan(number) && !*rest && rest[-1] == 'i')
        return add_number(axis, number);
    if (!*item)
        return tare_fail(TARE_ERR_ARGUMENT, "a value is empty");
    return tare_list_printf(&axis->values, "%s", item);
}

static tare_status add_next_item(tare_axis *axis, const char **at)
{
    tare_buffer item = {0};
    bool is_plain = false;
    char *text;

    for (*at += strspn(*at, " "); **at && **at != ','; ++*at) {
        if (**at == '\\' && (*at)[1]) {
            is_plain = true;
            ++*at;
        }
        tare_buffer_add_bytes(&item, *at, 1);
    }
    TARE_TRY(tare_buffer_finish(&text, &item));

    tare_status status = add_item(axis, text, is_plain);
    free(text);
    return status;
}

tare_status tare_axis_parse(tare_axis *axis, const char *text)
{
    const char *at = strchr(text, '=');
    if (!at || at == text)
        return tare_fail(TARE_ERR_ARGUMENT, "the axis '%.100s' is not of the form NAME=VALUES",
                         text);

    axis->name = strndup(text, (size_t)(at - text));
    tare_status status = axis->name ? TARE_OK : tare_fail_memory();
    while (status == TARE_OK && *at++)
        status = add_next_item(axis, &at);
    return status == TARE_OK ? TARE_OK
                             : tare_fail(status, "the axis '%.100s': %s", text, tare_last_error());
}

void tare_axis_clear(tare_axis *axis)
{
    free(axis->name);
    tare_list_clear(&axis->values, free);
}
