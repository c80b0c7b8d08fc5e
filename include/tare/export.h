/* A Run as a table, for spreadsheets and pages. Release the text with tare_free. Only JSON
 * (<tare/json.h>) holds everything that a Run does. */
#ifndef TARE_EXPORT_H
#define TARE_EXPORT_H

#include <tare/run.h>

TARE_BEGIN_DECLS

/* A row for each metric of each Point, in the columns
 * run, timestamp, commit, branch, name, scenario, tags, status, metric, value, unit, direction,
 * lower, upper, n and stddev.
 * `tags` is a JSON object, numbers survive a round trip, and what is unknown is empty. So is the
 * value of an unavailable metric, and of the one row of a Point that failed or was skipped. Text
 * that a spreadsheet would run as a formula, or that begins with an apostrophe, gets an apostrophe
 * in front. Without the header, a Run can follow another. */
TARE_API tare_status tare_run_to_csv(char **out, const tare_run *run, bool with_header);

/* A line that says which Run this is, then a row for each metric of each Point. */
TARE_API tare_status tare_run_to_markdown(char **out, const tare_run *run);

TARE_END_DECLS

#endif
