#ifndef TARE_DATA_FORMATS_TOOLS_PYTEST_H
#define TARE_DATA_FORMATS_TOOLS_PYTEST_H

#include "data/formats/table/sheet.h"

/* A name is unique only within its file and class, which the full name begins with. */
tare_status tare_pytest_tag_path(tare_map *tags, const char *full_name, const char *name);

bool tare_is_pytest_csv(const tare_sheet *sheet);
tare_status tare_read_pytest_csv(tare_sheet *sheet);

#endif
