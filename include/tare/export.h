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

typedef enum tare_hyperfine_export {
    TARE_HYPERFINE_JSON = 0,
    TARE_HYPERFINE_CSV = 1,
    TARE_HYPERFINE_MARKDOWN = 2,
    TARE_HYPERFINE_ASCIIDOC = 3,
    TARE_HYPERFINE_ORGMODE = 4,
    TARE_HYPERFINE_SUMMARY = 5 /* each mean over the reference's, for a terminal */
} tare_hyperfine_export;

typedef struct tare_hyperfine_options {
    size_t size;
    tare_hyperfine_export format;
    /* JSON and CSV ignore these: */
    bool sorts_by_time;
    bool first_is_reference; /* of the summary; otherwise the fastest is */
    const char *time_unit;   /* "s", "ms" or "µs"; by default one that fits the first Point */
} tare_hyperfine_options;
#define TARE_HYPERFINE_OPTIONS_INIT                                             \
    {                                                                           \
        sizeof(tare_hyperfine_options), TARE_HYPERFINE_JSON, false, false, NULL \
    }

/* The Points that have samples of `time`, as hyperfine exports them. */
TARE_API tare_status tare_run_to_hyperfine(char **out, const tare_run *run,
                                           const tare_hyperfine_options *options);

TARE_END_DECLS

#endif
