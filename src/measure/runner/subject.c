#include "measure/runner/subject.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/buffer.h"
#include "core/model/builtins.h"
#include "core/model/map.h"
#include "core/model/point.h"
#include "platform/device/clock.h"

static bool is_taken(const tare_run *run, const char *name, const char *scenario,
                     const tare_map *tags)
{
    for (size_t i = 0; i < tare_run_point_count(run); i++) {
        if (tare_point_has_identity(tare_run_point_at(run, i), name, scenario, tags))
            return true;
    }
    return false;
}

/* Where to start looking for a free number, so that many copies do not each try them all. */
static size_t count_numbered(const tare_run *run, const char *name)
{
    size_t count = 0, length = strlen(name);

    for (size_t i = 0; i < tare_run_point_count(run); i++) {
        const char *other = tare_point_get_info(tare_run_point_at(run, i))->name;
        count += strncmp(other, name, length) == 0 && strncmp(other + length, " #", 2) == 0;
    }
    return count;
}

static tare_status add_point(tare_point **out, tare_run *run, const char *name,
                             const char *scenario, const tare_map *tags)
{
    tare_buffer unique = {0};

    tare_buffer_add(&unique, name);
    for (size_t copy = 2 + count_numbered(run, name);
         !unique.failed && is_taken(run, unique.text, scenario, tags); copy++) {
        unique.length = 0;
        tare_buffer_printf(&unique, "%s #%zu", name, copy);
    }
    tare_status status =
        unique.failed ? tare_fail_memory() : tare_run_add_point(out, run, unique.text, scenario);
    tare_buffer_clear(&unique);
    return status == TARE_OK ? tare_map_update(tare_point_tags(*out), tags) : status;
}

tare_status tare_subject_open(tare_subject *subject, const tare_subject_ops *ops,
                              tare_session *session, const char *name, const char *scenario,
                              const char *const *tags)
{
    tare_map tag_map = {0};
    tare_status status = TARE_OK;

    *subject = (tare_subject){.ops = ops, .session = session};
    for (; status == TARE_OK && tags && tags[0]; tags += 2)
        status = tare_map_set(&tag_map, tags[0], tags[1]);
    if (status == TARE_OK)
        status = add_point(&subject->point, session->run, name, scenario, &tag_map);
    tare_map_clear(&tag_map);
    TARE_TRY(status);

    tare_map *conditions = tare_point_conditions(subject->point);
    TARE_TRY(tare_map_set(conditions, "clock", session->clock->name));
    return tare_map_set(conditions, "pinning", session->pinned ? session->options.pin : "none");
}

double tare_time_less_wait_s(tare_timing own, tare_timing other)
{
    if (own.never_blocked && other.never_blocked)
        return own.cpu_s;
    return own.knows_wait && other.knows_wait ? own.time_s - own.cpu_wait_s : own.time_s;
}

const char *tare_subject_name(const tare_subject *subject)
{
    return tare_point_get_info(subject->point)->name;
}

bool tare_subject_has_metric(const tare_subject *subject, const char *name)
{
    for (size_t i = 0; i < subject->metric_count; i++) {
        if (strcmp(subject->metrics[i].asked.name, name) == 0)
            return true;
    }
    return false;
}

tare_status tare_subject_sample(tare_timing *out, tare_subject *subject)
{
    subject->session->progress.name = tare_subject_name(subject);
    TARE_TRY(tare_subject_note_failure(subject, subject->ops->sample(out, subject)));
    return tare_subject_keep(subject, *out);
}

tare_status tare_subject_keep(tare_subject *subject, tare_timing timing)
{
    subject->total_s += timing.time_s;
    return tare_doubles_push(&subject->times_s, timing.time_s);
}

tare_status tare_subject_note_failure(tare_subject *subject, tare_status status)
{
    if (status == TARE_ERR_WORKLOAD)
        TARE_TRY(tare_point_set_outcome(subject->point, TARE_OUTCOME_FAILED, tare_last_error()));
    subject->session->progress.name = tare_subject_name(subject);
    return status;
}

tare_status tare_subject_warn_imprecise(tare_subject *subject)
{
    return tare_point_warn(
        subject->point,
        "The precision of %g%% was not reached. Allow more time, or use a quieter machine.",
        100 * subject->session->options.precision);
}

static tare_status write_point(tare_subject *subject, tare_status ending)
{
    tare_point *point = subject->point;
    size_t count = subject->times_s.count;
    bool failed = tare_point_get_info(point)->status == TARE_OUTCOME_FAILED;

    if (count == 0) {
        const char *reason = ending == TARE_ERR_INTERRUPTED ? "interrupted before the first sample"
                                                            : "stopped before the first sample";
        return failed ? TARE_OK : tare_point_set_outcome(point, TARE_OUTCOME_SKIPPED, reason);
    }
    TARE_TRY(tare_point_set_samples(point, "time", subject->times_s.values, count));
    TARE_TRY(subject->ops->describe(subject));
    if (subject->rank > 0)
        TARE_TRY(tare_point_set_value(point, "speed_rank", subject->rank));
    if (ending == TARE_ERR_INTERRUPTED)
        TARE_TRY(tare_point_warn(point, "Interrupted after %zu sample%s.", count,
                                 count == 1 ? "" : "s"));

    const tare_metric *metric;
    for (size_t i = 0; (metric = tare_point_metric_at(point, i)); i++)
        TARE_TRY(tare_define_builtin_metric(subject->session->run, metric->name));
    return TARE_OK;
}

tare_status tare_subject_close(tare_subject *subject, tare_status status)
{
    tare_status written = subject->point ? write_point(subject, status) : TARE_OK;

    free(subject->times_s.values);
    return status != TARE_OK ? status : written;
}
