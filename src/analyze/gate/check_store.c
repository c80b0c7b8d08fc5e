/* Choosing a check's baseline, history and rules from a store. */
#include <string.h>
#include <tare/check.h>
#include <unistd.h>

#include "core/base/error.h"
#include "core/base/options.h"
#include "core/model/rules.h"

enum {
    DEFAULT_WINDOW = 50
};

typedef struct sources {
    tare_store *store;
    const tare_run *current;
    tare_check_scope scope;
    tare_run *baseline;
    tare_history *history;
    tare_rules *rules;
    bool follow_history;
} sources;

static tare_status gather_rules(sources *self, const tare_rules *given)
{
    const char *config = tare_store_get_paths(self->store)->config, *old_name;
    const tare_map *aliases;

    TARE_TRY(!given && access(config, F_OK) == 0 ? tare_rules_load(&self->rules, config)
                                                 : tare_rules_new(&self->rules));
    TARE_TRY(tare_store_aliases(&aliases, self->store));
    for (size_t i = 0; (old_name = tare_map_key_at(aliases, i)); i++)
        TARE_TRY(tare_rules_add_alias(self->rules, old_name, tare_map_get(aliases, old_name)));
    return tare_rules_extend(self->rules, given);
}

static tare_status load_pinned_baseline(sources *self)
{
    const char *word = self->scope.baseline;
    if (self->scope.against_history)
        return word ? tare_fail(TARE_ERR_ARGUMENT,
                                "check against a baseline or the history, not both")
                    : TARE_OK;

    tare_status status = word ? tare_store_load(&self->baseline, self->store, word)
                              : tare_store_load_baseline(&self->baseline, self->store, NULL);
    return status == TARE_ERR_NOT_FOUND && !word ? TARE_OK : status;
}

/* Otherwise a job that crashed before saving its Run would pass. */
static tare_status compare_nothing(tare_run **out, const tare_run *current, double threshold)
{
    tare_check_options options = {.size = sizeof options, .threshold = threshold};
    tare_run *empty;
    tare_status status = tare_run_new(&empty);

    if (status == TARE_OK)
        status = tare_run_set_info(empty, tare_run_get_info(current));
    if (status == TARE_OK)
        status =
            tare_run_add_warning(empty, "This run is the baseline itself. Was the new one saved?");
    if (status == TARE_OK)
        status = tare_check(out, empty, empty, &options);
    tare_run_free(empty);
    return status;
}

/* Leaves the query as it was if that would select nothing. */
static tare_status try_narrowing(tare_query *query, const char **field, const char *value,
                                 tare_store *store)
{
    tare_listing *listing;
    if (*field || !value)
        return TARE_OK;

    *field = value;
    tare_query probe = *query;
    probe.last = 1;
    TARE_TRY(tare_store_list(&listing, store, &probe));
    if (tare_listing_count(listing) == 0)
        *field = NULL;
    tare_listing_free(listing);
    return TARE_OK;
}

static tare_status stop_before_current(tare_query *query, const sources *self)
{
    tare_query probe = {
        .size = sizeof probe, .before = tare_run_get_info(self->current)->id, .last = 1};
    tare_listing *listing;
    tare_status status = tare_store_list(&listing, self->store, &probe);

    tare_listing_free(listing);
    query->before = status == TARE_OK ? probe.before : NULL;
    return status == TARE_ERR_NOT_FOUND ? TARE_OK : status;
}

/* CI machines change their host names, so "the same machine" means the same processor. */
static tare_status load_history(sources *self)
{
    const tare_run *like = self->baseline ? self->baseline : self->current;
    const char *branches[] = {self->baseline ? tare_run_get_info(like)->branch : NULL, "main",
                              "master", tare_run_get_info(self->current)->branch};
    tare_query query = TARE_QUERY_INIT;

    query.branch = self->scope.branch;
    query.last = self->scope.window ? self->scope.window : DEFAULT_WINDOW;
    TARE_TRY(stop_before_current(&query, self));
    for (size_t i = 0; i < TARE_COUNT_OF(branches); i++)
        TARE_TRY(try_narrowing(&query, &query.branch, branches[i], self->store));
    TARE_TRY(try_narrowing(&query, &query.machine, tare_map_get(tare_run_environment(like), "cpu"),
                           self->store));
    return tare_store_history(&self->history, self->store, &query);
}

/* A store may hold several suites, so this is the latest Run that shares a result with ours. */
static tare_status load_previous_run(sources *self)
{
    const tare_point *point;
    const tare_metric *metric;
    size_t end = 0;

    for (size_t i = 0; (point = tare_run_point_at(self->current, i)); i++) {
        for (size_t k = 0; (metric = tare_point_metric_at(point, k)); k++) {
            const tare_trend *trend = tare_history_trend(self->history, point, metric->name);
            if (trend && trend->count > 0 && trend->runs[trend->count - 1] >= end)
                end = trend->runs[trend->count - 1] + 1;
        }
    }
    for (bool shares = end > 0; !shares && tare_history_run_at(self->history, end);)
        end++;
    if (end == 0)
        return tare_fail(TARE_ERR_NOT_FOUND, "the store has no earlier run%s%s to compare with",
                         self->scope.branch ? " on " : "",
                         self->scope.branch ? self->scope.branch : "");
    self->follow_history = true;
    return tare_store_load_id(&self->baseline, self->store,
                              tare_history_run_at(self->history, end - 1)->id);
}

static tare_status check_with(tare_run **out, sources *self, const tare_check_options *options)
{
    tare_check_options chosen = TARE_CHECK_OPTIONS_INIT;
    TARE_TRY(tare_options_copy(&chosen, sizeof chosen, options));
    TARE_TRY(gather_rules(self, chosen.rules));
    TARE_TRY(load_pinned_baseline(self));
    if (self->baseline &&
        strcmp(tare_run_get_info(self->baseline)->id, tare_run_get_info(self->current)->id) == 0)
        return compare_nothing(out, self->current, chosen.threshold);
    TARE_TRY(load_history(self));
    if (!self->baseline)
        TARE_TRY(load_previous_run(self));

    chosen.rules = self->rules;
    chosen.history = self->history;
    chosen.follow_history = self->follow_history;
    return tare_check(out, self->baseline, self->current, &chosen);
}

tare_status tare_check_store(tare_run **out, tare_store *store, const tare_run *current,
                             const tare_check_scope *scope, const tare_check_options *options)
{
    sources self = {.store = store, .current = current, .scope = TARE_CHECK_SCOPE_INIT};
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(store);
    TARE_REQUIRE(current);
    TARE_TRY(tare_options_copy(&self.scope, sizeof self.scope, scope));

    tare_status status = check_with(out, &self, options);
    tare_run_free(self.baseline);
    tare_history_free(self.history);
    tare_rules_free(self.rules);
    return status;
}
