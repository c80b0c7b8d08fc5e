/* A test of llama-bench, which its JSON, its CSV and its Markdown share. */
#ifndef TARE_DATA_FORMATS_TOOLS_LLAMA_H
#define TARE_DATA_FORMATS_TOOLS_LLAMA_H

#include "data/formats/table/sheet.h"

#define TARE_LLAMA_RATE ((tare_metric_spec){"tokens_per_second", "tokens/s", TARE_DIRECTION_HIGHER})

/* `test` has its fields as text under their names in JSON, with 1 and 0 for true and false. */
tare_status tare_llama_entry(tare_entry **out, tare_run_builder *builder, const tare_map *test);
/* For a test without samples. */
tare_status tare_llama_summary(tare_run_builder *builder, tare_entry *entry, const tare_map *test);
/* Results are often appended to one file build after build. `commit` may be NULL. */
bool tare_llama_continues(const tare_run *run, const char *commit);

bool tare_is_llama_table(const tare_sheet *sheet);
tare_status tare_read_llama_table(tare_sheet *sheet);

#endif
