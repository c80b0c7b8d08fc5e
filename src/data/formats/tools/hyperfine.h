/* hyperfine's exports other than JSON. */
#ifndef TARE_DATA_FORMATS_TOOLS_HYPERFINE_H
#define TARE_DATA_FORMATS_TOOLS_HYPERFINE_H

#include "data/formats/table/sheet.h"

/* CSV and Markdown. */
bool tare_is_hyperfine_table(const tare_sheet *sheet);
void tare_explain_hyperfine_table(tare_sheet *sheet);

/* AsciiDoc and Org. */
bool tare_is_hyperfine_markup(const char *text);
tare_status tare_read_hyperfine_markup(tare_source *source);

#endif
