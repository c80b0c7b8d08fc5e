/* The gate for a pull request, as the repository's tare.json describes it. See docs/measure/ci.md.
 */
#ifndef TARE_CI_H
#define TARE_CI_H

#include <tare/measure.h>

TARE_BEGIN_DECLS

typedef struct tare_ci_options {
    size_t size;
    const char *config; /* default: tare.json at the top of the working directory's repository */
    const char *base;   /* compare with the merge base with this revision; by default it is found */
    const char *keep_in; /* as for a checkout */
    bool show_output;
    const tare_measure_options *sampling; /* a time or a threshold here overrides the file's */
} tare_ci_options;
#define TARE_CI_OPTIONS_INIT                                   \
    {                                                          \
        sizeof(tare_ci_options), NULL, NULL, NULL, false, NULL \
    }

/* Compares the working copy with its base, as tare_compare_revision does. Under GitHub Actions or
 * GitLab CI it fetches from `origin` what the clone lacks. After a failure the Run has a comparison
 * that leaves the gate undecided and gives the cause, so it can still be reported. */
TARE_API tare_status tare_ci(tare_run *run, const tare_ci_options *options);

TARE_END_DECLS

#endif
