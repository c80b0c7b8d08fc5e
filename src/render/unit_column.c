#include "render/unit_column.h"

#include <string.h>

#include "core/base/number.h"
#include "core/base/unit.h"

void tare_unit_column_include(tare_unit_column *column, double value)
{
    if (value != 0 && (column->least == 0 || fabs(value) < column->least))
        column->least = fabs(value);
    column->greatest = fmax(column->greatest, fabs(value));
    column->has_fractions |= value != rint(value);
}

/* Takes the prefix that the least value would get on its own. A multiple that the user chose, such
 * as MB, stays. */
static void choose_prefix(tare_unit_column *column, const char *given)
{
    tare_quantity alone = tare_format_quantity(column->least, given);
    const char *name = strchr(alone.text, ' ');
    double step = *given == 'B' ? 1024 : 1000;
    double growth = tare_read_double(alone.text, NULL) / column->least;

    column->factor = isnormal(growth) ? pow(step, rint(log(growth) / log(step))) : 1;
    tare_format(column->name.text, sizeof column->name.text, "%s", name ? name + 1 : "");
}

void tare_unit_column_choose(tare_unit_column *column, const char *given)
{
    tare_unit unit = tare_unit_of(given);

    choose_prefix(column, unit.factor == 1 ? unit.base : given);

    double least = column->least * column->factor;
    bool whole = !column->has_fractions && column->factor == 1;
    double magnitude = least > 0 && !whole ? floor(log10(least * 1.00005)) : 3;
    bool fits = magnitude >= -6 && column->greatest * column->factor < 1e15;
    column->decimals = fits ? (int)fmax(0, 3 - magnitude) : -1;
}

void tare_doc_in_unit(tare_doc *doc, tare_style style, double value, const tare_unit_column *column)
{
    const char *name = column->name.text, *gap = *name ? " " : "";
    double scaled = value * column->factor;

    if (column->decimals < 0)
        tare_doc_number(doc, style, value, "%.3e%s%s", scaled, gap, name);
    else
        tare_doc_number(doc, style, value, "%.*f%s%s", column->decimals, scaled, gap, name);
}
