/* Sorting ranks' Runs into jobs and benchmarks, and comparing job sizes. */
#include <stdlib.h>
#include <string.h>
#include <tare/job.h>

#include "analyze/distributed/steps.h"
#include "core/base/array.h"
#include "core/base/number.h"
#include "core/model/builtins.h"
#include "core/model/copy.h"
#include "core/model/digest.h"
#include "core/model/identity.h"
#include "core/model/kind.h"
#include "core/model/map.h"
#include "core/model/point.h"

enum {
    MOST_RANKS = 1 << 20,
    MOST_GAPS_NAMED = 8
};

/* One benchmark of one job. */
typedef struct job_benchmark {
    const tare_job *job;
    const tare_point *model;
    tare_rank_result *results; /* of the ranks that measured it, in their order */
    size_t count, capacity;
    tare_point *merged;
    struct job_benchmark *first;    /* of this benchmark */
    struct job_benchmark *smallest; /* the smallest job with a throughput; set only on the first */
} job_benchmark;

typedef struct job_merger {
    tare_run *run;
    const tare_run **runs; /* by job, size and rank */
    size_t count;
    tare_table job_benchmarks; /* by job and benchmark */
    tare_table benchmarks;     /* the first job of each benchmark */
    tare_table identities;     /* of the merged Points */
} job_merger;

static int by_place(const void *a, const void *b)
{
    const tare_job *left = tare_run_job(*(const tare_run *const *)a),
                   *right = tare_run_job(*(const tare_run *const *)b);
    int order = strcmp(left->id, right->id);

    if (left->rank_count != right->rank_count)
        return left->rank_count < right->rank_count ? -1 : 1;
    return order ? order : (left->rank > right->rank) - (left->rank < right->rank);
}

static void free_job_benchmark(void *item)
{
    free(((job_benchmark *)item)->results);
    free(item);
}

static tare_status add_job_benchmark(job_merger *self, const char *key, size_t identity_at,
                                     const tare_job *job, const tare_point *point)
{
    job_benchmark *added = calloc(1, sizeof *added);
    if (!added)
        return tare_fail_memory();

    job_benchmark *first = tare_table_get(&self->benchmarks, key + identity_at);
    *added = (job_benchmark){.job = job, .model = point, .first = first ? first : added};
    TARE_TRY(tare_table_put(&self->job_benchmarks, key, added, free_job_benchmark));
    return first ? TARE_OK : tare_table_put(&self->benchmarks, key + identity_at, added, tare_keep);
}

static tare_status join(job_benchmark *own, const tare_run *run, const tare_point *point)
{
    const tare_run *last = own->count > 0 ? own->results[own->count - 1].run : NULL;
    const char *id = tare_run_get_info(run)->id;

    if (last && strcmp(tare_run_get_info(last)->id, id) == 0)
        return TARE_OK;
    if (last && tare_run_job(last)->rank == tare_run_job(run)->rank)
        return tare_fail(
            TARE_ERR_ARGUMENT,
            "the runs %.40s and %.40s both have '%.100s' for rank %zu of job %.100s. If they are "
            "of two jobs, merge them apart, or give each job a TARE_JOB_ID",
            tare_run_get_info(last)->id, id, tare_point_get_info(point)->name,
            tare_run_job(run)->rank, own->job->id);
    if (tare_point_get_info(point)->status != TARE_OUTCOME_OK || !tare_point_metric(point, "time"))
        return TARE_OK;
    TARE_TRY(tare_reserve(&own->results, &own->capacity, own->count + 1, sizeof *own->results));
    own->results[own->count++] = (tare_rank_result){run, point};
    return TARE_OK;
}

static tare_status add_point(job_merger *self, const tare_run *run, const tare_point *point)
{
    const tare_job *job = tare_run_job(run);
    tare_buffer key = {0};

    tare_buffer_printf(&key, "%zu %zu %s", job->rank_count, strlen(job->id), job->id);
    size_t identity_at = key.length;
    tare_add_point_identity(&key, point);

    tare_status status = key.failed ? tare_fail_memory() : TARE_OK;
    if (status == TARE_OK && !tare_table_get(&self->job_benchmarks, key.text))
        status = add_job_benchmark(self, key.text, identity_at, job, point);
    if (status == TARE_OK)
        status = join(tare_table_get(&self->job_benchmarks, key.text), run, point);
    tare_buffer_clear(&key);
    return status;
}

static tare_status name_missing_ranks(const job_benchmark *own)
{
    size_t size = own->job->rank_count, next = 0, gaps = 0;
    tare_buffer text = {0};

    tare_buffer_printf(&text, "no result from rank%s", size - own->count > 1 ? "s" : "");
    for (size_t i = 0; i <= own->count; i++) {
        size_t rank = i < own->count ? tare_run_job(own->results[i].run)->rank : size;
        if (rank > next && ++gaps <= MOST_GAPS_NAMED)
            tare_buffer_printf(&text, rank > next + 1 ? "%s %zu to %zu" : "%s %zu",
                               gaps > 1 ? "," : "", next, rank - 1);
        next = rank + 1;
    }
    tare_buffer_printf(&text, "%s of %zu, in job %s", gaps > MOST_GAPS_NAMED ? " and more," : "",
                       size, own->job->id);

    tare_status status = text.failed
                             ? tare_fail_memory()
                             : tare_point_set_outcome(own->merged, TARE_OUTCOME_FAILED, text.text);
    tare_buffer_clear(&text);
    return status;
}

/* A second job of one size is told apart by its id. */
static tare_status name_point(job_merger *self, const job_benchmark *own)
{
    tare_map *tags = tare_point_tags(own->merged);
    tare_buffer identity = {0};
    char size[24], *key;

    tare_format(size, sizeof size, "%zu", own->job->rank_count);
    TARE_TRY(tare_map_set(tags, "ranks", size));
    tare_add_point_identity(&identity, own->merged);
    TARE_TRY(tare_buffer_finish(&key, &identity));

    tare_status status = tare_table_get(&self->identities, key)
                             ? tare_map_set(tags, "job", own->job->id)
                             : tare_table_put(&self->identities, key, own->merged, tare_keep);
    free(key);
    return status;
}

/* Jobs are sorted by size, so the first with a throughput is the base for efficiency. */
static tare_status record_efficiency(tare_run *run, job_benchmark *own)
{
    static const char name[] = "scaling_efficiency", why_not[] = "no items were counted";
    const job_benchmark *base = own->first->smallest;
    double rate = tare_point_value(own->merged, "items_per_second");

    if (!base && rate > 0) {
        own->first->smallest = own;
        return TARE_OK;
    }
    if (!base)
        return own == own->first ? TARE_OK
                                 : tare_record_value(run, own->merged, name, NAN, why_not);
    if (base->count == own->count)
        return TARE_OK;

    double ideal = tare_point_value(base->merged, "items_per_second") * (double)own->count /
                   (double)base->count;
    TARE_TRY(tare_record_value(run, base->merged, name, 1, NULL));
    return tare_record_value(run, own->merged, name, rate / ideal, why_not);
}

static tare_status merge_job_benchmark(job_merger *self, job_benchmark *own)
{
    TARE_TRY(tare_run_add_point_like(&own->merged, self->run, own->model));
    TARE_TRY(name_point(self, own));
    TARE_TRY(
        tare_map_update(tare_point_conditions(own->merged), tare_point_conditions(own->model)));
    if (own->count < own->job->rank_count)
        return name_missing_ranks(own);
    TARE_TRY(tare_merge_steps(self->run, own->merged, own->results, own->count));
    return record_efficiency(self->run, own);
}

/* The id comes from the inputs, so merging them again stores no second Run. */
static tare_status begin_result(job_merger *self)
{
    const tare_run *first = self->runs[0];
    tare_run_info info = *tare_run_get_info(first);
    tare_digest digest = {0};

    for (size_t i = 0; i < self->count; i++) {
        const tare_run_info *own = tare_run_get_info(self->runs[i]);
        tare_digest_add(&digest, own->id, strlen(own->id) + 1);
    }
    tare_id id = tare_digest_id(digest);
    info.id = id.text;
    TARE_TRY(tare_run_new(&self->run));
    TARE_TRY(tare_run_set_kind(self->run, "job"));
    TARE_TRY(tare_run_set_info(self->run, &info));
    TARE_TRY(tare_map_update(tare_run_environment(self->run), tare_run_environment(first)));
    return tare_map_set_number(tare_run_metadata(self->run), "merged_ranks", (double)self->count);
}

static tare_status merge(job_merger *self, const tare_run *const *runs, size_t count)
{
    const tare_point *point;

    for (size_t i = 0; i < count; i++) {
        const tare_job *job = tare_run_job(runs[i]);
        if (job && job->rank_count > MOST_RANKS)
            return tare_fail(TARE_ERR_ARGUMENT, "job %.100s has %zu ranks, and the limit is %d",
                             job->id, job->rank_count, MOST_RANKS);
        if (job)
            self->runs[self->count++] = runs[i];
    }
    if (self->count == 0)
        return tare_fail(
            TARE_ERR_ARGUMENT,
            "no run belongs to a distributed job: measure under torchrun, mpirun or srun");
    qsort(self->runs, self->count, sizeof(tare_run *), by_place);
    TARE_TRY(begin_result(self));
    if (self->count < count)
        TARE_TRY(
            tare_run_add_warning(self->run, "Runs outside any distributed job were left out."));
    for (size_t i = 0; i < self->count; i++) {
        for (size_t k = 0; (point = tare_run_point_at(self->runs[i], k)); k++)
            TARE_TRY(add_point(self, self->runs[i], point));
    }
    for (size_t i = 0; i < self->job_benchmarks.count; i++)
        TARE_TRY(merge_job_benchmark(self, tare_table_at(&self->job_benchmarks, i)));
    return TARE_OK;
}

tare_status tare_merge_ranks(tare_run **out, const tare_run *const *runs, size_t count)
{
    TARE_REQUIRE(out);
    *out = NULL;
    if (count > 0)
        TARE_REQUIRE(runs);

    job_merger self = {.runs = calloc(count + 1, sizeof(tare_run *))};
    tare_status status = self.runs ? merge(&self, runs, count) : tare_fail_memory();
    free(self.runs);
    tare_table_clear(&self.job_benchmarks, free_job_benchmark);
    tare_table_clear(&self.benchmarks, tare_keep);
    tare_table_clear(&self.identities, tare_keep);
    if (status == TARE_OK)
        *out = self.run;
    else
        tare_run_free(self.run);
    return status;
}
