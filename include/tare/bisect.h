/* Is the working copy slower than a revision, and which commit made it so? See
 * docs/measure/versions.md. */
#ifndef TARE_BISECT_H
#define TARE_BISECT_H

#include <tare/checkout.h>
#include <tare/command.h>
#include <tare/report.h>
#include <tare/suite.h>

TARE_BEGIN_DECLS

/* Give either `command` or `suite`. It runs in each checkout's folder. */
typedef struct tare_revision_options {
    size_t size;
    const tare_checkout_options *checkout;
    const tare_command *command;
    const tare_suite *suite;
    const tare_suite_options *suite_options;
    const tare_measure_options *sampling;
} tare_revision_options;
#define TARE_REVISION_OPTIONS_INIT                                  \
    {                                                               \
        sizeof(tare_revision_options), NULL, NULL, NULL, NULL, NULL \
    }

/* Builds `revision` and a copy of the working copy, and compares them as tare_compare_commands or
 * tare_compare_suites does. The metadata gets "baseline_commit". "A..B" compares B with A instead,
 * "A...B" compares B with their merge base, and without B that is the working copy. */
TARE_API tare_status tare_compare_revision(tare_run *run, const char *revision,
                                           const tare_revision_options *options);

typedef enum tare_commit_state {
    TARE_COMMIT_SKIPPED = 0,
    TARE_COMMIT_GOOD = 1,
    TARE_COMMIT_BAD = 2
} tare_commit_state;

/* Anything but TARE_OK ends the bisection. */
typedef tare_status tare_commit_test(tare_commit_state *out, void *context,
                                     const tare_checkout_info *checkout);

/* Give one of `command`, `suite` and `test`. The first two are run in each checkout's folder. */
typedef struct tare_bisect_options {
    size_t size;
    const tare_checkout_options *checkout;
    const tare_command *command;
    const tare_suite *suite;
    const tare_suite_options *suite_options;
    /* For each comparison. An unclear one is repeated at more length. */
    const tare_measure_options *sampling;
    tare_commit_test *test;
    void (*on_step)(void *context, const char *line); /* optional; safe for a terminal */
    void *context;
} tare_bisect_options;
#define TARE_BISECT_OPTIONS_INIT                                                    \
    {                                                                               \
        sizeof(tare_bisect_options), NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL \
    }

typedef struct tare_bisection tare_bisection;

/* Confirms that `bad` is worse than its ancestor `good`, then searches the first parents between
 * them. A commit that does not build or run is skipped. */
TARE_API tare_status tare_bisect(tare_bisection **out, const char *good, const char *bad,
                                 const tare_bisect_options *options);
TARE_API void tare_bisection_free(tare_bisection *bisection);

typedef enum tare_bisect_outcome {
    TARE_BISECT_NO_LOSS = 0, /* `bad` was shown to be no worse */
    TARE_BISECT_FOUND = 1,
    TARE_BISECT_GRADUAL = 2,   /* no commit explains half of the loss */
    TARE_BISECT_AMBIGUOUS = 3, /* skipped commits lie between `last_good` and `first_bad` */
    TARE_BISECT_UNSURE = 4     /* noise hid which commit it is, or whether there is a loss */
} tare_bisect_outcome;

typedef struct tare_bisection_info {
    tare_bisect_outcome outcome;
    const char *last_good, *first_bad; /* NULL unless a loss was shown */
    /* `bad` against `good`, and `first_bad` against `last_good`. NULL if not measured. */
    const tare_comparison *total, *effect;
} tare_bisection_info;

TARE_API const tare_bisection_info *tare_bisection_get_info(const tare_bisection *bisection);

/* Release the text with tare_free. */
TARE_API tare_status tare_report_bisection(char **out, const tare_bisection *bisection,
                                           const tare_report_options *options);
TARE_API tare_status tare_bisection_to_json(char **out, const tare_bisection *bisection);

TARE_END_DECLS

#endif
