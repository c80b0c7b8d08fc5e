/* What a project expects of its benchmarks: limits by name, renamings, and the directions of
 * metrics that its Runs do not define. docs/analyze/checking.md describes the file. */
#ifndef TARE_RULES_H
#define TARE_RULES_H

#include <tare/run.h>

TARE_BEGIN_DECLS

typedef struct tare_rules tare_rules;

TARE_API tare_status tare_rules_new(tare_rules **out);
TARE_API tare_status tare_rules_load(tare_rules **out, const char *path);
/* `source` names the text in error messages, and may be NULL. */
TARE_API tare_status tare_rules_from_json(tare_rules **out, const char *text, size_t length,
                                          const char *source);
TARE_API void tare_rules_free(tare_rules *rules);

/* In patterns, * stands for any text and ? for one character. What is NaN is left as an earlier
 * limit set it. */
typedef struct tare_limit {
    size_t size;
    const char *name;   /* a pattern for the Point's name; NULL for all */
    const char *metric; /* a pattern; NULL for all, or for "time" if the limit has an amount */
    double threshold;   /* the loss that fails the gate, as a fraction */
    /* Amounts: */
    double tolerance; /* a change of at most this is never a regression */
    double max, min;  /* a value beyond these fails, whatever the baseline */
    const char *unit; /* of the amounts; NULL for the metric's own */
    bool ignore;      /* leave it out of the check */
} tare_limit;
#define TARE_LIMIT_INIT                                                 \
    {                                                                   \
        sizeof(tare_limit), NULL, NULL, NAN, NAN, NAN, NAN, NULL, false \
    }

/* A limit that matches nothing in either Run makes the check an error. */
TARE_API tare_status tare_rules_add_limit(tare_rules *rules, const tare_limit *limit);
TARE_API tare_status tare_rules_add_alias(tare_rules *rules, const char *old_name,
                                          const char *new_name);
/* Overrides the Runs' direction, and stands in for a definition that they lack. */
TARE_API tare_status tare_rules_define_metric(tare_rules *rules, const tare_metric_def *def);

TARE_END_DECLS

#endif
