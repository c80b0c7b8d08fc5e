#include "core/model/schema.h"

#include "core/base/error.h"

#define FIELD(record, member, type, presence)                                       \
    {                                                                               \
#member, TARE_FIELD_##type, TARE_##presence, offsetof(record, member), NULL \
    }
#define CHOICE(record, member, names, presence)                                      \
    {                                                                                \
#member, TARE_FIELD_CHOICE, TARE_##presence, offsetof(record, member), names \
    }
/* NOLINTBEGIN(bugprone-macro-parentheses): an initialiser cannot be parenthesised */
#define SCHEMA(noun, record, init, fields, length_offset)                \
    {                                                                    \
        noun, &(const record)init, sizeof(record), fields, length_offset \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

static const char *const directions[] = {"info", "lower", "higher", NULL};
static const char *const priorities[] = {"secondary", "primary", NULL};
static const char *const outcomes[] = {"ok", "failed", "skipped", NULL};
static const char *const event_kinds[] = {"interval", "alert", NULL};
static const char *const bases[] = {"typical", "mean",  "cpu_time", "threshold",
                                    "samples", "suite", "history",  NULL};
static const char *const severities[] = {"none", "minor", "major", "critical", NULL};
static const char *const gates[] = {"none", "passed", "undecided", "failed", NULL};
static const char *const changes[] = {"worse", "better", "moved", NULL};
static const char *const verdicts[] = {"inconclusive", "same",   "better",       "worse", "missing",
                                       "new",          "failed", "incomparable", NULL};

const char *tare_verdict_name(tare_verdict verdict)
{
    return verdict < TARE_COUNT_OF(verdicts) - 1 ? verdicts[verdict] : "unknown";
}

static const tare_field run_info_fields[] = {
    FIELD(tare_run_info, id, TEXT, REQUIRED),
    FIELD(tare_run_info, timestamp, TEXT, REQUIRED),
    FIELD(tare_run_info, commit, TEXT, WRITTEN),
    FIELD(tare_run_info, branch, TEXT, WRITTEN),
    {0},
};
const tare_schema tare_run_info_schema =
    SCHEMA("run", tare_run_info, TARE_RUN_INFO_INIT, run_info_fields, 0);

static const tare_field job_fields[] = {
    FIELD(tare_job, id, TEXT, REQUIRED),
    FIELD(tare_job, rank, COUNT, REQUIRED),
    {"size", TARE_FIELD_COUNT, TARE_REQUIRED, offsetof(tare_job, rank_count), NULL},
    {0},
};
const tare_schema tare_job_schema = SCHEMA("job", tare_job, TARE_JOB_INIT, job_fields, 0);

static const tare_field metric_def_fields[] = {
    FIELD(tare_metric_def, name, TEXT, REQUIRED),
    FIELD(tare_metric_def, unit, TEXT, REQUIRED),
    CHOICE(tare_metric_def, direction, directions, REQUIRED),
    FIELD(tare_metric_def, group, TEXT, WRITTEN),
    CHOICE(tare_metric_def, priority, priorities, WRITTEN),
    FIELD(tare_metric_def, description, TEXT, WRITTEN),
    {0},
};
const tare_schema tare_metric_def_schema =
    SCHEMA("metric definition", tare_metric_def, TARE_METRIC_DEF_INIT, metric_def_fields, 0);

static const tare_field comparison_fields[] = {
    FIELD(tare_comparison, name, TEXT, REQUIRED),
    FIELD(tare_comparison, scenario, TEXT, REQUIRED),
    FIELD(tare_comparison, tags, TAGS, WRITTEN),
    FIELD(tare_comparison, metric, TEXT, REQUIRED),
    FIELD(tare_comparison, baseline, TEXT, OPTIONAL),
    CHOICE(tare_comparison, verdict, verdicts, REQUIRED),
    CHOICE(tare_comparison, basis, bases, OPTIONAL),
    FIELD(tare_comparison, ratio, NUMBER, OPTIONAL),
    FIELD(tare_comparison, lower, NUMBER, OPTIONAL),
    FIELD(tare_comparison, upper, NUMBER, OPTIONAL),
    FIELD(tare_comparison, mean_ratio, NUMBER, OPTIONAL),
    FIELD(tare_comparison, mean_lower, NUMBER, OPTIONAL),
    FIELD(tare_comparison, mean_upper, NUMBER, OPTIONAL),
    FIELD(tare_comparison, p_value, NUMBER, OPTIONAL),
    FIELD(tare_comparison, confidence, NUMBER, OPTIONAL),
    FIELD(tare_comparison, margin, NUMBER, OPTIONAL),
    FIELD(tare_comparison, pairs, COUNT, OPTIONAL),
    FIELD(tare_comparison, threshold, NUMBER, OPTIONAL),
    CHOICE(tare_comparison, gate, gates, OPTIONAL),
    FIELD(tare_comparison, value, NUMBER, OPTIONAL),
    FIELD(tare_comparison, baseline_value, NUMBER, OPTIONAL),
    FIELD(tare_comparison, first_value, NUMBER, OPTIONAL),
    FIELD(tare_comparison, runs, COUNT, OPTIONAL),
    CHOICE(tare_comparison, severity, severities, OPTIONAL),
    FIELD(tare_comparison, reason, TEXT, OPTIONAL),
    FIELD(tare_comparison, pair_time_s, NUMBER, OPTIONAL),
    {0},
};
const tare_schema tare_comparison_schema =
    SCHEMA("comparison", tare_comparison, TARE_COMPARISON_INIT, comparison_fields, 0);

static const tare_field attribution_fields[] = {
    FIELD(tare_attribution, name, TEXT, REQUIRED),
    FIELD(tare_attribution, subject, TEXT, REQUIRED),
    CHOICE(tare_attribution, verdict, changes, REQUIRED),
    FIELD(tare_attribution, share, NUMBER, REQUIRED),
    FIELD(tare_attribution, lower, NUMBER, REQUIRED),
    FIELD(tare_attribution, upper, NUMBER, REQUIRED),
    FIELD(tare_attribution, caller, TEXT, OPTIONAL),
    FIELD(tare_attribution, callee, TEXT, OPTIONAL),
    FIELD(tare_attribution, counterpart, TEXT, OPTIONAL),
    FIELD(tare_attribution, file, TEXT, OPTIONAL),
    FIELD(tare_attribution, line, COUNT, OPTIONAL),
    {0},
};
const tare_schema tare_attribution_schema =
    SCHEMA("attribution", tare_attribution, TARE_ATTRIBUTION_INIT, attribution_fields, 0);

static const tare_field explanation_fields[] = {
    FIELD(tare_explanation, subject, TEXT, REQUIRED),
    FIELD(tare_explanation, pairs, COUNT, WRITTEN),
    FIELD(tare_explanation, functions, COUNT, WRITTEN),
    FIELD(tare_explanation, seconds, NUMBER, OPTIONAL),
    FIELD(tare_explanation, unexplained, NUMBER, OPTIONAL),
    FIELD(tare_explanation, note, TEXT, OPTIONAL),
    FIELD(tare_explanation, stacks, TEXT, OPTIONAL),
    {0},
};
const tare_schema tare_explanation_schema =
    SCHEMA("explanation", tare_explanation, TARE_EXPLANATION_INIT, explanation_fields, 0);

static const tare_field point_info_fields[] = {
    FIELD(tare_point_info, name, TEXT, REQUIRED),
    FIELD(tare_point_info, scenario, TEXT, REQUIRED),
    CHOICE(tare_point_info, status, outcomes, OPTIONAL),
    FIELD(tare_point_info, reason, TEXT, OPTIONAL),
    {0},
};
const tare_schema tare_point_info_schema =
    SCHEMA("point", tare_point_info, TARE_POINT_INFO_INIT, point_info_fields, 0);

/* A metric's and a series' name is its key in the file, so it has no row. */
static const tare_field metric_fields[] = {
    FIELD(tare_metric, value, NUMBER, REQUIRED),
    FIELD(tare_metric, lower, NUMBER, OPTIONAL),
    FIELD(tare_metric, upper, NUMBER, OPTIONAL),
    FIELD(tare_metric, confidence, NUMBER, OPTIONAL),
    FIELD(tare_metric, stddev, NUMBER, OPTIONAL),
    FIELD(tare_metric, n, COUNT, OPTIONAL),
    FIELD(tare_metric, samples, NUMBERS, OPTIONAL),
    FIELD(tare_metric, blocks, INDICES, OPTIONAL),
    {0},
};
const tare_schema tare_metric_schema = SCHEMA("metric", tare_metric, TARE_METRIC_INIT,
                                              metric_fields, offsetof(tare_metric, sample_count));

static const tare_field series_fields[] = {
    FIELD(tare_series, unit, TEXT, REQUIRED),
    FIELD(tare_series, times, NUMBERS, REQUIRED),
    FIELD(tare_series, values, NUMBERS, REQUIRED),
    {0},
};
const tare_schema tare_series_schema =
    SCHEMA("series", tare_series, TARE_SERIES_INIT, series_fields, offsetof(tare_series, count));

static const tare_field event_fields[] = {
    CHOICE(tare_event, kind, event_kinds, REQUIRED),
    FIELD(tare_event, name, TEXT, REQUIRED),
    FIELD(tare_event, time_s, NUMBER, OPTIONAL),
    FIELD(tare_event, duration_s, NUMBER, OPTIONAL),
    FIELD(tare_event, severity, TEXT, OPTIONAL),
    FIELD(tare_event, message, TEXT, OPTIONAL),
    FIELD(tare_event, value, NUMBER, OPTIONAL),
    FIELD(tare_event, threshold, NUMBER, OPTIONAL),
    {0},
};
const tare_schema tare_event_schema = SCHEMA("event", tare_event, TARE_EVENT_INIT, event_fields, 0);

/* Only for copying: a file spells its amounts with units. */
static const tare_field limit_fields[] = {
    FIELD(tare_limit, name, TEXT, OPTIONAL),
    FIELD(tare_limit, metric, TEXT, OPTIONAL),
    FIELD(tare_limit, unit, TEXT, OPTIONAL),
    {0},
};
const tare_schema tare_limit_schema = SCHEMA("limit", tare_limit, TARE_LIMIT_INIT, limit_fields, 0);

const char *tare_direction_name(tare_direction direction)
{
    return directions[direction];
}

const char *tare_gate_name(tare_gate gate)
{
    return gates[gate];
}

const char *tare_outcome_name(tare_outcome outcome)
{
    return outcomes[outcome];
}
