#ifndef TARE_DATA_FORMATS_RUN_RUN_JSON_H
#define TARE_DATA_FORMATS_RUN_RUN_JSON_H

#include <tare/run.h>

#include "core/json/json_writer.h"

/* Raise this only with a migration and a new fixture in tests/fixtures. */
#define TARE_RUN_FORMAT_VERSION 1

/* tare_run_from_json for text that tare wrote. It parses a Point at a time, since the tree of a
 * whole Run takes ten times the room of its text. */
tare_status tare_run_from_own_json(tare_run **out, const char *text, const char *source);

/* Into an object that is open. The second writes nothing for a Run that has none. */
void tare_json_run_members(tare_json_writer *json, const tare_run *run);
void tare_json_explanations(tare_json_writer *json, const tare_run *run);

void tare_json_comparison(tare_json_writer *json, const tare_comparison *comparison);

#endif
