/* tare's own Markdown export, which has rounded values and lacks much of a Run. */
#ifndef TARE_DATA_FORMATS_RUN_MARKDOWN_READER_H
#define TARE_DATA_FORMATS_RUN_MARKDOWN_READER_H

#include "data/formats/table/sheet.h"

bool tare_is_own_markdown(const tare_sheet *sheet);
tare_status tare_read_own_markdown(tare_sheet *sheet);

#endif
