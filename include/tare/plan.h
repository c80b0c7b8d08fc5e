/* Optimal schedules beside the usual ones: what `tare checkpoint` shows. */
#ifndef TARE_PLAN_H
#define TARE_PLAN_H

#include <tare/report.h>
#include <tare/schedule.h>

TARE_BEGIN_DECLS

typedef struct tare_plan tare_plan;

typedef struct tare_plan_options {
    size_t size;
    /* As for tare_chain_parse_budget. The default is the peak of `policy`; and without that, a
     * range from the least that fits up to store-all, which gives the trade-off curve. */
    const char *budget;
    const char *policy; /* to compare with; default the fastest usual one that fits */
    size_t slots;       /* as for a schedule */
} tare_plan_options;
#define TARE_PLAN_OPTIONS_INIT                   \
    {                                            \
        sizeof(tare_plan_options), NULL, NULL, 0 \
    }

/* It does not fail if nothing fits. The chain must outlive the plan. */
TARE_API tare_status tare_plan_new(tare_plan **out, const tare_chain *chain,
                                   const tare_plan_options *options);
TARE_API void tare_plan_free(tare_plan *plan);

typedef struct tare_plan_row {
    uint64_t budget_bytes;
    const tare_schedule *optimal; /* NULL if nothing fits */
    const tare_schedule *usual;   /* NULL if none fits; a policy that was given is always here */
} tare_plan_row;

/* By rising budget. A row belongs to the plan, and is NULL past the last. */
TARE_API const tare_plan_row *tare_plan_row_at(const tare_plan *plan, size_t index);

/* Adds a Point for each schedule, tagged `policy` and `budget`, with its memory over time. */
TARE_API tare_status tare_run_add_plan(tare_run *run, const char *name, const tare_plan *plan);

/* Release the text with tare_free. JSON holds schedules of up to 2^23 steps. */
TARE_API tare_status tare_report_plan(char **out, const tare_plan *plan,
                                      const tare_report_options *options);
TARE_API tare_status tare_plan_to_json(char **out, const tare_plan *plan);

TARE_END_DECLS

#endif
