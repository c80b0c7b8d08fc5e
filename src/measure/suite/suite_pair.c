#include "measure/suite/suite_pair.h"

#include <stdlib.h>

#include "analyze/gate/limits.h"
#include "core/model/rules.h"

static tare_status name_side(const tare_suite_pair *self, size_t side, tare_status status)
{
    if (status != TARE_OK && status != TARE_ERR_INTERRUPTED && self->places[side])
        tare_set_error("%s: %s", self->places[side], tare_last_error());
    return status;
}

tare_status tare_suite_pair_open(tare_suite_pair *self, tare_session *session,
                                 const tare_suite *const suites[TARE_SIDES],
                                 const tare_suite_options *options)
{
    for (size_t i = 0; i < TARE_SIDES; i++)
        TARE_TRY(
            name_side(self, i, tare_worker_open(&self->workers[i], session, suites[i], options)));
    if (self->workers[TARE_BASELINE].suite.prints_results !=
        self->workers[TARE_CANDIDATE].suite.prints_results)
        return tare_fail(TARE_ERR_ARGUMENT,
                         "a command that prints results compares only with another");
    return TARE_OK;
}

void tare_suite_pair_close(tare_suite_pair *self)
{
    for (size_t i = 0; i < TARE_SIDES; i++)
        tare_worker_close(&self->workers[i]);
}

/* Either entry may be NULL. */
static tare_status add_benchmark(tare_list *benchmarks, tare_suite_pair *self,
                                 const tare_table_entry *old, const tare_table_entry *now)
{
    if (tare_limits_ignore_whole(self->workers->session->options.rules,
                                 tare_point_get_info((now ? now : old)->item)->name))
        return TARE_OK;

    tare_benchmark_comparison *added = malloc(sizeof *added);
    TARE_TRY(tare_list_push(benchmarks, added, free));

    *added = (tare_benchmark_comparison){.workers = self->workers,
                                         .paths = {old ? old->key : NULL, now ? now->key : NULL},
                                         .listed = {old ? old->item : NULL, now ? now->item : NULL},
                                         .settled = !old || !now};
    return TARE_OK;
}

/* Gives the baseline's entries by the path that the candidate would have for them. */
static tare_status index_baseline(tare_table *out, const tare_worker *baseline)
{
    for (size_t i = 0; i < baseline->list.points.count; i++) {
        tare_table_entry *entry = &baseline->list.points.entries[i];
        const tare_point_info *info = tare_point_get_info(entry->item);
        const char *name = tare_rules_latest_name(baseline->session->options.rules, info->name);
        char *path;
        TARE_TRY(tare_path_of(&path, name, info->scenario, tare_point_tags(entry->item)));
        tare_status status = tare_table_put(out, path, entry, tare_keep);
        free(path);
        TARE_TRY(status);
    }
    return TARE_OK;
}

static tare_status match(tare_list *benchmarks, tare_suite_pair *self, const tare_table *old)
{
    const tare_table *now = &self->workers[TARE_CANDIDATE].list.points;
    if (old->count + now->count == 0)
        return tare_worker_fail_empty(&self->workers[TARE_CANDIDATE]);

    for (size_t i = 0; i < now->count; i++)
        TARE_TRY(add_benchmark(benchmarks, self, tare_table_get(old, now->entries[i].key),
                               &now->entries[i]));
    for (size_t i = 0; i < old->count; i++) {
        if (!tare_table_get(now, old->entries[i].key))
            TARE_TRY(add_benchmark(benchmarks, self, old->entries[i].item, NULL));
    }
    return TARE_OK;
}

tare_status tare_suite_pair_match(tare_list *benchmarks, tare_suite_pair *self)
{
    tare_table old = {0};
    tare_status status = index_baseline(&old, &self->workers[TARE_BASELINE]);

    if (status == TARE_OK)
        status = match(benchmarks, self, &old);
    tare_table_clear(&old, tare_keep);
    return status;
}

static size_t flip_coin(const tare_suite_pair *self)
{
    return tare_random_next(&self->workers->session->random) & 1;
}

void tare_suite_pair_end_round(tare_suite_pair *self)
{
    for (size_t first = flip_coin(self), i = 0; i < TARE_SIDES; i++)
        tare_worker_end_round(&self->workers[first ^ i]);
}

tare_status tare_suite_pair_begin_round(tare_suite_pair *self)
{
    tare_suite_pair_end_round(self);

    size_t first = flip_coin(self);
    for (size_t i = 0; i < TARE_SIDES; i++)
        TARE_TRY(name_side(self, first ^ i, tare_worker_prepare_round(&self->workers[first ^ i])));
    for (size_t i = 0; i < TARE_SIDES; i++)
        TARE_TRY(name_side(self, first ^ i, tare_worker_begin_round(&self->workers[first ^ i])));
    return TARE_OK;
}
