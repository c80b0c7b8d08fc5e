#include "data/formats/table/cell.h"

#include <string.h>

#include "core/base/number.h"
#include "core/base/unit.h"
#include "data/formats/text.h"

/* A number's characters in ASCII. A '_' stands for a space or an apostrophe between groups. */
typedef struct spelling {
    char text[400];
    const char *rest;
} spelling;

const char *tare_known_unit(const char *text)
{
    static const char *const cased[] = {
        "ns",      "us",      "ms",      "s",     "sec",   "seconds", "bytes",  "KB",     "MB",
        "GB",      "TB",      "KiB",     "MiB",   "GiB",   "TiB",     "KB/s",   "MB/s",   "GB/s",
        "TB/s",    "KiB/s",   "MiB/s",   "GiB/s", "FLOPS", "GFLOPS",  "TFLOPS", "FLOP/s", "GFLOP/s",
        "TFLOP/s", "items/s", "bytes/s", "%",     "fps",   "qps",     "rps"};

    if (tare_unit_of(text).base != text)
        return text;
    /* "Mb" would be megabits. */
    if (strchr("KMGT", *text) && *text && text[1] == 'b')
        return NULL;
    for (size_t i = 0; i < TARE_COUNT_OF(cased); i++) {
        if (tare_is_one_of(text, cased[i]))
            return cased[i];
    }
    return NULL;
}

bool tare_is_rate(const char *unit)
{
    const char *slash = strrchr(unit, '/');

    return tare_is_one_of(unit, "fps|qps|rps") ||
           (slash && tare_is_one_of(slash + 1, "s|sec|second|ms|min|h"));
}

/* The ASCII for the start of `text`, which it moves past, or 0. */
static char take_character(const char **text)
{
    static const char *const others[][2] = {{" ", "_"},      {"'", "_"},      {"\u00a0", "_"},
                                            {"\u202f", "_"}, {"\u2009", "_"}, {"\u2019", "_"},
                                            {"\u2212", "-"}};
    const unsigned char *bytes = (const unsigned char *)*text;

    if (tare_is_digit(**text) || (**text && strchr(".,+-", **text)))
        return *(*text)++;
    if (bytes[0] == 0xef && bytes[1] == 0xbc && bytes[2] >= 0x8b && bytes[2] <= 0x99) {
        *text += 3; /* the full-width forms of + to 9 */
        return (char)(bytes[2] - 0x60);
    }
    for (size_t i = 0; **text && i < TARE_COUNT_OF(others); i++) {
        if (tare_starts_with(*text, others[i][0])) {
            *text += strlen(others[i][0]);
            return *others[i][1];
        }
    }
    return 0;
}

/* Returns whether a space ended it. The exponent is left in `rest`. */
static bool spell(spelling *out, const char *text)
{
    size_t length = 0;

    for (char next; length + 16 < sizeof out->text && (next = take_character(&text));)
        out->text[length++] = next;

    bool has_space = length > 0 && out->text[length - 1] == '_';
    out->text[length - has_space] = '\0';
    out->rest = text;
    return has_space;
}

/* Whether `digits` begins with groups such as 1,234,567, followed by `last`. */
static bool is_grouped(const char *digits, char separator, char last)
{
    size_t length = strspn(digits, "0123456789");

    if (length < 1 || length > 3 || *digits == '0')
        return false;
    for (digits += length; *digits == separator; digits += 4) {
        if (strspn(digits + 1, "0123456789") != 3)
            return false;
    }
    return !*digits || *digits == last;
}

static bool fits(const char *digits, char mark)
{
    const char *first = digits + strspn(digits, "0123456789"), *fraction = strchr(digits, mark);

    if (fraction && fraction[1 + strspn(fraction + 1, "0123456789")])
        return false;
    if (!*first || *first == mark)
        return strpbrk(digits, "0123456789");
    return strchr(".,_", *first) && is_grouped(digits, *first, mark);
}

static double convert(char *text, char mark, const char *exponent, size_t exponent_length)
{
    char *out = text;

    for (const char *in = text; *in; in++) {
        if (*in == mark || !strchr(".,_", *in))
            *out++ = (char)(*in == mark ? '.' : *in);
    }
    memcpy(out, exponent, exponent_length);
    out[exponent_length] = '\0';
    return tare_read_double(text, NULL);
}

static size_t exponent_length(const char *text)
{
    if (tare_lower(*text) != 'e')
        return 0;

    size_t sign = text[1] == '-' || text[1] == '+', digits = strspn(text + 1 + sign, "0123456789");
    return digits > 0 && digits < 6 ? 1 + sign + digits : 0;
}

/* "7B" and "2h" are more often names than quantities, and so is "2 layers". But "2.5 passes" and
 * "1.5x" are measured. */
static bool is_unit_beside(const char *unit, bool has_space, bool has_decimals)
{
    if (tare_known_unit(unit) || tare_is_rate(unit) ||
        tare_is_one_of(unit, "W|mW|kW|J|mJ|kJ|Wh|kWh|Hz|kHz|MHz|GHz|°C|cycles"))
        return has_space || unit[1] || *unit == 's' || *unit == '%';
    return has_decimals &&
           (has_space ? !strpbrk(unit, "0123456789 ([-") : tare_is_one_of(unit, "x|×"));
}

static bool is_missing(const char *text)
{
    return tare_is_one_of(text, "nan|-nan|+nan|-nan(ind)|inf|-inf|+inf|infinity|-infinity|∞|n/a|na|"
                                "null|none|-|--|–|—|?|#n/a|[n/a]|[not supported]|[unknown "
                                "error]|[insufficient permissions]|"
                                "oom|timeout|failed|error") ||
           (*text == '#' && strchr("!?", text[strlen(text) - 1]));
}

static tare_cell read_quantity(const char *text, char mark)
{
    tare_cell cell = {*text ? TARE_CELL_TEXT : TARE_CELL_EMPTY, NAN, NAN};
    spelling number;
    bool has_space = spell(&number, text);
    const char *digits = number.text + (*number.text == '-' || *number.text == '+');
    bool as_point = fits(digits, '.'), as_comma = fits(digits, ',');

    if (!as_point && !as_comma) {
        cell.kind = *text && is_missing(text) ? TARE_CELL_MISSING : cell.kind;
        return cell;
    }

    size_t exponent = has_space ? 0 : exponent_length(number.rest);
    const char *unit = number.rest + exponent + strspn(number.rest + exponent, " ");
    const char *only_mark = strpbrk(digits, ".,");
    has_space |= unit > text && unit[-1] == ' ';
    bool is_number = !*unit || is_unit_beside(unit, has_space, only_mark);
    cell.has_decimals = only_mark && (is_number || *unit == '(');
    if (!is_number || strlen(unit) >= sizeof cell.unit)
        return cell;

    if (as_point != as_comma)
        cell.mark = as_point ? '.' : ',';
    else if (only_mark && exponent)
        cell.mark = *only_mark;
    tare_format(cell.unit, sizeof cell.unit, "%s",
                *unit && tare_known_unit(unit) ? tare_known_unit(unit) : unit);
    cell.kind = only_mark && !cell.mark && !mark ? TARE_CELL_AMBIGUOUS : TARE_CELL_NUMBER;
    if (cell.kind == TARE_CELL_NUMBER)
        cell.value =
            convert(number.text, (char)(cell.mark ? cell.mark : mark), number.rest, exponent);
    return cell;
}

/* "12.5 ± 0.5 ms", "1.2 s ± 30 ms" or "12.5 ± 4%". */
static tare_cell read_with_deviation(const char *text, size_t length, const char *after, char mark)
{
    char before[100];

    while (length > 0 && text[length - 1] == ' ')
        length--;
    tare_format(before, sizeof before, "%.*s", (int)length, text);

    tare_cell cell = read_quantity(before, mark);
    tare_cell spread =
        read_quantity(after + strspn(after, " "), (char)(cell.mark ? cell.mark : mark));
    if (cell.kind == TARE_CELL_AMBIGUOUS && spread.mark)
        cell = read_quantity(before, spread.mark);
    if (cell.kind == TARE_CELL_EMPTY || spread.kind == TARE_CELL_TEXT || length >= sizeof before)
        return (tare_cell){TARE_CELL_TEXT, NAN, NAN, .has_decimals = cell.has_decimals};

    if (strcmp(spread.unit, "%") == 0 && strcmp(cell.unit, "%") != 0) {
        cell.deviation = fabs(cell.value) * spread.value / 100;
        return cell;
    }
    if (!*cell.unit)
        memcpy(cell.unit, spread.unit, sizeof cell.unit);
    cell.deviation = spread.value * (*spread.unit ? tare_unit_ratio(spread.unit, cell.unit) : 1);
    return cell;
}

tare_cell tare_read_cell(const char *text, char mark)
{
    static const char *const signs[] = {"±", "+/-", "+-"};

    for (size_t i = 0; i < TARE_COUNT_OF(signs); i++) {
        const char *sign = strstr(text, signs[i]);
        if (sign)
            return read_with_deviation(text, (size_t)(sign - text), sign + strlen(signs[i]), mark);
    }
    return read_quantity(text, mark);
}
