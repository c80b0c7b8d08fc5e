/* Views of a Run, for people. Each returns text to release with tare_free. */
#ifndef TARE_REPORT_H
#define TARE_REPORT_H

#include <tare/run.h>

TARE_BEGIN_DECLS

typedef struct tare_report_options {
    size_t size;
    bool color;         /* use ANSI colours */
    bool environment;   /* begin with when, where and on which commit */
    bool omit_warnings; /* for a caller that shows them elsewhere */
    bool markdown;      /* for a pull request or a page, instead of a terminal */
    bool everything;    /* list what a long report would only count */
    size_t levels;      /* how many of a tree's levels to show; default all */
    const char
        *time_unit; /* such as "ms", for the times of Points; by default each gets one that fits */
} tare_report_options;
#define TARE_REPORT_OPTIONS_INIT                                                \
    {                                                                           \
        sizeof(tare_report_options), false, false, false, false, false, 0, NULL \
    }

/* The Points, their distributions and the verdicts, or the findings of a check. Safe to print to a
 * terminal. */
TARE_API tare_status tare_report_text(char **out, const tare_run *run,
                                      const tare_report_options *options);

/* One of the Run's comparisons in plain sentences, to paste into a review. */
TARE_API tare_status tare_report_verdict(char **out, const tare_run *run, size_t index);

/* Spells out control characters and malformed UTF-8, so that `text` cannot drive a terminal.
 * Newlines and tabs are kept. */
TARE_API tare_status tare_escape_for_terminal(char **out, const char *text);

TARE_END_DECLS

#endif
