#include <stdlib.h>
#include <tare/generation.h>

#include "core/base/array.h"
#include "core/model/builtins.h"
#include "core/model/kind.h"
#include "core/model/map.h"
#include "core/stats/sample.h"

/* Of each request, but for the gaps between tokens. */
typedef struct token_times {
    tare_doubles firsts_s, wholes_s, rates, gaps_s;
} token_times;

static tare_status add_request(token_times *all, const double *times_s, size_t count,
                               size_t request)
{
    if (count == 0)
        return tare_fail(TARE_ERR_ARGUMENT, "request %zu gave no tokens", request + 1);
    for (size_t i = 0; i < count; i++) {
        if (!(times_s[i] >= (i ? times_s[i - 1] : 0) && isfinite(times_s[i])))
            return tare_fail(TARE_ERR_ARGUMENT,
                             "in request %zu, the time of token %zu is out of order", request + 1,
                             i + 1);
        if (i > 0)
            TARE_TRY(tare_doubles_push(&all->gaps_s, times_s[i] - times_s[i - 1]));
    }
    if (times_s[count - 1] > *times_s)
        TARE_TRY(
            tare_doubles_push(&all->rates, (double)(count - 1) / (times_s[count - 1] - *times_s)));
    TARE_TRY(tare_doubles_push(&all->firsts_s, *times_s));
    return tare_doubles_push(&all->wholes_s, times_s[count - 1]);
}

static const char too_few[] = "no request gave a second token";

static tare_status record_samples(tare_run *run, tare_point *point, const char *name,
                                  const tare_doubles *sample)
{
    if (sample->count == 0)
        return tare_record_value(run, point, name, NAN, too_few);
    TARE_TRY(tare_define_builtin_metric(run, name));
    return tare_point_set_samples(point, name, sample->values, sample->count);
}

static tare_status record(tare_run *run, const char *name, size_t prompt_tokens, token_times *all)
{
    static const struct {
        const char *name;
        double level;
    } percentiles[] = {{"token_time_p50", 0.5}, {"token_time_p90", 0.9}, {"token_time_p99", 0.99}};
    tare_doubles *gaps_s = &all->gaps_s;
    tare_point *point;

    TARE_TRY(tare_run_record_environment(run));
    TARE_TRY(tare_run_set_kind(run, "generation"));
    TARE_TRY(tare_run_add_point(&point, run, name, "generation"));
    if (prompt_tokens > 0)
        TARE_TRY(
            tare_map_set_number(tare_point_tags(point), "prompt_tokens", (double)prompt_tokens));
    TARE_TRY(record_samples(run, point, "time", &all->wholes_s));
    TARE_TRY(record_samples(run, point, "time_to_first_token", &all->firsts_s));
    TARE_TRY(record_samples(run, point, "tokens_per_second", &all->rates));
    for (size_t i = 0; i < TARE_COUNT_OF(percentiles); i++) {
        double time_s = gaps_s->count ? tare_select_quantile(gaps_s->values, gaps_s->count,
                                                             percentiles[i].level)
                                      : NAN;
        TARE_TRY(tare_record_value(run, point, percentiles[i].name, time_s, too_few));
    }
    return tare_record_value(run, point, "tokens",
                             1 + (double)gaps_s->count / (double)all->firsts_s.count, NULL);
}

tare_status tare_run_add_generation(tare_run *run, const char *name, size_t prompt_tokens,
                                    const double *times_s, const size_t *counts, size_t requests)
{
    tare_status status =
        requests > 0 ? TARE_OK : tare_fail(TARE_ERR_ARGUMENT, "there are no requests");
    token_times all = {0};
    TARE_REQUIRE(run);
    TARE_REQUIRE(name);
    TARE_REQUIRE(times_s);
    TARE_REQUIRE(counts);

    for (size_t i = 0; status == TARE_OK && i < requests; times_s += counts[i++])
        status = add_request(&all, times_s, counts[i], i);
    if (status == TARE_OK)
        status = record(run, name, prompt_tokens, &all);
    free(all.firsts_s.values);
    free(all.wholes_s.values);
    free(all.rates.values);
    free(all.gaps_s.values);
    return status;
}
