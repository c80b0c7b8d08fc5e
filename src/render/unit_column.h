/* One unit and one number of decimals for a whole column, so that its values can be compared at a
 * glance. Start from a zeroed one, include every value, then choose. */
#ifndef TARE_RENDER_UNIT_COLUMN_H
#define TARE_RENDER_UNIT_COLUMN_H

#include <tare/units.h>

#include "render/document.h"

typedef struct tare_unit_column {
    double least, greatest; /* of the magnitudes above zero */
    bool has_fractions;
    double factor;
    int decimals; /* below 0 where only exponents will do */
    tare_quantity name;
} tare_unit_column;

void tare_unit_column_include(tare_unit_column *column, double value);
/* Suits the least magnitude, and gives it four digits. `given` is the values' unit. */
void tare_unit_column_choose(tare_unit_column *column, const char *given);

/* NaN leaves the cell empty. */
void tare_doc_in_unit(tare_doc *doc, tare_style style, double value,
                      const tare_unit_column *column);

#endif
