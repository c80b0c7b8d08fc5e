/* Columns of whole numbers whose headings do not say whether they are settings or results. A swept
 * setting that is taken for a result makes different benchmarks pass for repetitions. */
#ifndef TARE_DATA_FORMATS_TABLE_SETTINGS_H
#define TARE_DATA_FORMATS_TABLE_SETTINGS_H

#include "data/formats/table/sheet.h"

/* Makes a tag of each that looks swept, and that alone tells two rows apart. */
tare_status tare_find_settings(tare_sheet *sheet);
/* Of those, and of one that was pooled all the same. */
tare_status tare_warn_of_settings(const tare_sheet *sheet, tare_run *run);

#endif
