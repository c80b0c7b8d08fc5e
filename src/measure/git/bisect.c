/* The search. Each commit is compared with the good end, and is bad if it has over half of the
 * loss. That best separates the two sides of a single culprit, and finds the middle of a gradual
 * loss. */
#include <stdlib.h>
#include <string.h>

#include "core/base/options.h"
#include "core/stats/verdict.h"
#include "measure/git/bisection.h"
#include "measure/git/commit_comparison.h"
#include "measure/git/repository.h"

typedef struct search {
    tare_bisect_options options;
    tare_bisection *result;
    tare_checkout *origin, *low, *high; /* `low` is NULL while it is the origin */
} search;

const tare_run *tare_bisection_ends(const tare_bisection *bisection)
{
    return bisection->commits[bisection->count - 1].run;
}

double tare_bisection_share(const tare_bisection *bisection, const tare_comparison *finding)
{
    const tare_comparison *total = bisection->info.total;

    return total->basis == TARE_BASIS_MEAN ? log(finding->mean_ratio) / log(total->mean_ratio)
                                           : log(finding->ratio) / log(total->ratio);
}

static tare_status read_log(tare_bisection *result, const tare_checkout_options *options,
                            const char *good, const char *bad)
{
    tare_repository repository;
    tare_commit_id first, last;
    tare_buffer later = {0};
    TARE_TRY(tare_repository_open(&repository, options));

    const char *top = repository.top.text;
    TARE_TRY(tare_repository_resolve(&first, &repository, top, good));
    TARE_TRY(tare_repository_resolve(&last, &repository, top, bad));
    if (TARE_GIT(NULL, &repository, top, "merge-base", "--is-ancestor", first.text, last.text) ==
        TARE_ERR_SYSTEM)
        return tare_fail(TARE_ERR_ARGUMENT,
                         "'%.100s' is not an ancestor of '%.100s': name the older commit first",
                         good, bad);
    TARE_TRY(TARE_GIT(&result->log, &repository, top, "log", "--no-show-signature",
                      "--format=%H %s", "-1", first.text, "--"));
    TARE_TRY(TARE_GIT(&later, &repository, top, "log", "--no-show-signature", "--format=%H %s",
                      "--first-parent", "--reverse", last.text, "--not", first.text, "--"));
    tare_buffer_add(&result->log, later.text);
    tare_buffer_clear(&later);
    return result->log.failed ? tare_fail_memory() : TARE_OK;
}

static tare_status list_commits(tare_bisection *result)
{
    size_t capacity = 0;

    for (char *rest = result->log.text, *line; (line = strsep(&rest, "\n")) && *line;) {
        const char *id = strsep(&line, " ");
        TARE_TRY(
            tare_reserve(&result->commits, &capacity, result->count + 1, sizeof *result->commits));
        result->commits[result->count++] = (tare_commit){.id = id, .subject = line ? line : ""};
    }
    return TARE_OK;
}

static tare_status note_step(const search *self, tare_commit *commit)
{
    tare_buffer line = {0};

    commit->tested = true;
    TARE_TRY(tare_list_push(&self->result->steps, commit, tare_keep));
    tare_add_bisect_step(&line, commit);
    if (self->options.on_step && !line.failed)
        self->options.on_step(self->options.context, line.text);
    tare_buffer_clear(&line);
    return TARE_OK;
}

static tare_status judge(search *self, tare_commit *commit, const tare_checkout *checkout)
{
    tare_bisection_info *info = &self->result->info;

    if (self->options.test)
        return self->options.test(&commit->state, self->options.context,
                                  tare_checkout_get_info(checkout));
    if (checkout == self->origin) {
        commit->state = TARE_COMMIT_GOOD;
        return TARE_OK;
    }
    TARE_TRY(
        tare_compare_checkouts(&commit->run, &self->options, self->origin, checkout, info->total));
    if (info->total) {
        TARE_TRY(tare_find_same_metric(&commit->finding, commit->run, info->total));
    } else {
        commit->finding = info->total =
            tare_greatest_loss(&self->result->other_losses, commit->run);
        self->result->other_losses -= info->total != NULL;
    }
    commit->state = info->total && tare_bisection_share(self->result, commit->finding) > 0.5
                        ? TARE_COMMIT_BAD
                        : TARE_COMMIT_GOOD;
    return TARE_OK;
}

static tare_status test_end(search *self, tare_checkout **checkout, tare_commit *commit)
{
    TARE_TRY(tare_checkout_open(checkout, commit->id, self->options.checkout));
    TARE_TRY(judge(self, commit, *checkout));
    if (commit->state == TARE_COMMIT_SKIPPED)
        return tare_fail(TARE_ERR_WORKLOAD, "%.12s was skipped, but both ends must be tested",
                         commit->id);
    return note_step(self, commit);
}

static tare_status test_between(search *self, size_t index)
{
    tare_bisection *result = self->result;
    tare_commit *commit = &result->commits[index];
    tare_checkout *checkout;

    tare_status status = tare_checkout_open(&checkout, commit->id, self->options.checkout);
    if (status == TARE_OK)
        status = judge(self, commit, checkout);
    if (status == TARE_ERR_WORKLOAD && !(checkout && self->options.test))
        status = (commit->reason = strdup(tare_last_error())) ? TARE_OK : tare_fail_memory();
    if (status != TARE_OK || commit->state == TARE_COMMIT_SKIPPED) {
        tare_checkout_close(checkout);
    } else {
        bool is_good = commit->state == TARE_COMMIT_GOOD;
        tare_checkout **bound = is_good ? &self->low : &self->high;
        tare_checkout_close(*bound);
        *bound = checkout;
        *(is_good ? &result->low : &result->high) = index;
    }
    return status == TARE_OK ? note_step(self, commit) : status;
}

/* Broken commits come in stretches, so after a skip it splits the longest run of untested ones.
 * 0 if there are none. */
static size_t choose_next(const tare_bisection *result)
{
    size_t best = 0, longest = 0;

    for (size_t i = result->low + 1, length = 0; i < result->high; i++) {
        length = result->commits[i].tested ? 0 : length + 1;
        if (length > longest) {
            longest = length;
            best = i - length / 2;
        }
    }
    return best;
}

/* Measured afresh, since the search's own results have selection bias. */
static tare_status measure_effect(search *self)
{
    tare_bisection *result = self->result;
    tare_bisection_info *info = &result->info;

    if (result->low == 0 && result->high == result->count - 1) {
        info->effect = info->total;
        return TARE_OK;
    }
    TARE_TRY(tare_compare_checkouts(&result->effect_run, &self->options,
                                    self->low ? self->low : self->origin, self->high, info->total));
    TARE_TRY(tare_find_same_metric(&info->effect, result->effect_run, info->total));
    if (tare_bisection_share(result, info->effect) < 0.5)
        info->outcome = TARE_BISECT_GRADUAL;
    return TARE_OK;
}

static tare_status run_search(search *self, const char *good, const char *bad)
{
    tare_bisection *result = self->result;

    TARE_TRY(read_log(result, self->options.checkout, good, bad));
    TARE_TRY(list_commits(result));
    if (result->count < 2)
        return TARE_OK;

    result->high = result->count - 1;
    TARE_TRY(test_end(self, &self->origin, &result->commits[0]));
    TARE_TRY(test_end(self, &self->high, &result->commits[result->high]));
    if (result->commits[0].state != TARE_COMMIT_GOOD ||
        result->commits[result->high].state != TARE_COMMIT_BAD)
        return TARE_OK;
    for (size_t next; (next = choose_next(result));)
        TARE_TRY(test_between(self, next));

    result->info.last_good = result->commits[result->low].id;
    result->info.first_bad = result->commits[result->high].id;
    result->info.outcome =
        result->high - result->low == 1 ? TARE_BISECT_FOUND : TARE_BISECT_AMBIGUOUS;
    return self->options.test ? TARE_OK : measure_effect(self);
}

tare_status tare_bisect(tare_bisection **out, const char *good, const char *bad,
                        const tare_bisect_options *options)
{
    search self = {.options = TARE_BISECT_OPTIONS_INIT};
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(good);
    TARE_REQUIRE(bad);
    TARE_TRY(tare_options_copy(&self.options, sizeof self.options, options));
    if (!!self.options.command + !!self.options.suite + !!self.options.test != 1)
        return tare_fail(TARE_ERR_ARGUMENT,
                         "a bisection needs one of a command, a suite and a test");

    self.result = calloc(1, sizeof *self.result);
    tare_status status = self.result ? run_search(&self, good, bad) : tare_fail_memory();
    tare_checkout_close(self.origin);
    tare_checkout_close(self.low);
    tare_checkout_close(self.high);
    if (status == TARE_OK)
        *out = self.result;
    else
        tare_bisection_free(self.result);
    return status;
}

void tare_bisection_free(tare_bisection *bisection)
{
    if (!bisection)
        return;
    for (size_t i = 0; i < bisection->count; i++) {
        tare_run_free(bisection->commits[i].run);
        free(bisection->commits[i].reason);
    }
    free(bisection->commits);
    tare_list_clear(&bisection->steps, tare_keep);
    tare_buffer_clear(&bisection->log);
    tare_run_free(bisection->effect_run);
    free(bisection);
}

const tare_bisection_info *tare_bisection_get_info(const tare_bisection *bisection)
{
    return bisection ? &bisection->info : NULL;
}
