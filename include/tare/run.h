/* A Run holds the results of one measurement session and the conditions that they were taken in.
 * Everything in tare that measures adds to a Run, and everything that reports reads one.
 * Records follow the rules in <tare/point.h>. */
#ifndef TARE_RUN_H
#define TARE_RUN_H

#include <tare/point.h>
#include <tare/verdict.h>

TARE_BEGIN_DECLS

typedef struct tare_run tare_run;

/* An empty Run with a random id and the current time. */
TARE_API tare_status tare_run_new(tare_run **out);
/* A deep copy, with the same id. */
TARE_API tare_status tare_run_copy(tare_run **out, const tare_run *run);
TARE_API void tare_run_free(tare_run *run);

typedef struct tare_run_info {
    size_t size;
    const char *id;
    const char *timestamp;       /* ISO 8601 */
    const char *commit, *branch; /* or NULL */
} tare_run_info;
#define TARE_RUN_INFO_INIT                            \
    {                                                 \
        sizeof(tare_run_info), NULL, NULL, NULL, NULL \
    }

TARE_API const tare_run_info *tare_run_get_info(const tare_run *run);
TARE_API tare_status tare_run_set_info(tare_run *run, const tare_run_info *info);

TARE_API tare_map *tare_run_environment(const tare_run *run);
TARE_API tare_map *tare_run_metadata(const tare_run *run);

/* Records the machine, tare's version, any rank in a job and the git state of the working
 * directory, unless the Run has them. The measuring functions call this. It starts `git` when
 * inside a repository. */
TARE_API tare_status tare_run_record_environment(tare_run *run);

/* The Run's place in a distributed job. */
typedef struct tare_job {
    size_t size;
    const char *id;
    size_t rank, rank_count;
} tare_job;
#define TARE_JOB_INIT                \
    {                                \
        sizeof(tare_job), NULL, 0, 0 \
    }

TARE_API const tare_job *tare_run_job(const tare_run *run);
TARE_API tare_status tare_run_set_job(tare_run *run, const tare_job *job);

typedef enum tare_direction {
    TARE_DIRECTION_INFO = 0, /* neither way is better */
    TARE_DIRECTION_LOWER = 1,
    TARE_DIRECTION_HIGHER = 2
} tare_direction;

typedef enum tare_priority {
    TARE_PRIORITY_SECONDARY = 0,
    TARE_PRIORITY_PRIMARY = 1
} tare_priority;

typedef struct tare_metric_def {
    size_t size;
    const char *name, *unit;
    tare_direction direction;
    tare_priority priority;
    const char *group, *description; /* NULL is stored as "" */
} tare_metric_def;
#define TARE_METRIC_DEF_INIT                                                                     \
    {                                                                                            \
        sizeof(tare_metric_def), NULL, NULL, TARE_DIRECTION_INFO, TARE_PRIORITY_SECONDARY, NULL, \
            NULL                                                                                 \
    }

TARE_API tare_status tare_run_define_metric(tare_run *run, const tare_metric_def *def);
TARE_API const tare_metric_def *tare_run_metric_def(const tare_run *run, const char *name);
TARE_API const tare_metric_def *tare_run_metric_def_at(const tare_run *run, size_t index);

/* The Point lives as long as the Run. */
TARE_API tare_status tare_run_add_point(tare_point **out, tare_run *run, const char *name,
                                        const char *scenario);
TARE_API size_t tare_run_point_count(const tare_run *run);
TARE_API tare_point *tare_run_point_at(const tare_run *run, size_t index);

/* A warning about the Run as a whole, such as that its file was truncated. */
TARE_API tare_status tare_run_add_warning(tare_run *run, const char *text);
TARE_API const char *tare_run_warning_at(const tare_run *run, size_t index);

TARE_API tare_status tare_run_add_comparison(tare_run *run, const tare_comparison *comparison);
TARE_API const tare_comparison *tare_run_comparison_at(const tare_run *run, size_t index);

/* The worst gate among the Run's comparisons. */
TARE_API tare_gate tare_run_gate(const tare_run *run);

TARE_END_DECLS

#endif
