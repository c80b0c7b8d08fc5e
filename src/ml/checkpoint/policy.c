/* The usual policies. Each is a set of cuts: the layers whose outputs are kept. */
#include <stdlib.h>
#include <string.h>

#include "core/base/number.h"
#include "ml/checkpoint/schedule.h"

/* Cuts after `length`, 2 x `length`, ... up to `last_cut`. */
typedef struct spacing {
    size_t length, last_cut;
} spacing;

static spacing every(size_t length, size_t layers)
{
    return (spacing){length, (layers - 1) / length * length};
}

static spacing sequential(size_t segments, size_t layers)
{
    return (spacing){layers / segments, layers / segments * (segments - 1)};
}

/* Moves past a number from 1 to `most`. Returns it, or 0. */
static size_t read_count(const char **cursor, size_t most)
{
    size_t digits = strspn(*cursor, "0123456789");
    size_t count = digits > 0 && digits < 10 ? strtoul(*cursor, NULL, 10) : 0;

    *cursor += digits;
    return count <= most ? count : 0;
}

/* What follows "NAME:", or NULL. */
static const char *argument_of(const char *policy, const char *name)
{
    size_t length = strlen(name);
    const char *colon = strchr(policy, ':');

    return colon == policy + length && strncmp(policy, name, length) == 0 ? colon + 1 : NULL;
}

static tare_status read_cuts(bool *cuts, size_t layers, const char *policy)
{
    spacing spaced = {1, 0};
    const char *cursor;
    size_t count = 1;

    if ((cursor = argument_of(policy, "layers"))) {
        while (cuts[count = read_count(&cursor, layers)] = true, count && *cursor == ',')
            cursor++;
    } else if ((cursor = argument_of(policy, "every"))) {
        if ((count = read_count(&cursor, SIZE_MAX)))
            spaced = every(count, layers);
    } else if ((cursor = argument_of(policy, "sequential"))) {
        if ((count = read_count(&cursor, layers)))
            spaced = sequential(count, layers);
    } else if (strcmp(policy, "sqrt") == 0) {
        spaced = every((size_t)lround(sqrt((double)layers)), layers);
    } else if (strcmp(policy, "none") != 0) {
        return tare_fail(TARE_ERR_ARGUMENT,
                         "'%.60s' is not a policy: use none, every:N, layers:I,J, sequential:N or "
                         "sqrt",
                         policy);
    }
    if (count == 0 || (cursor && *cursor))
        return tare_fail(TARE_ERR_ARGUMENT, "the policy '%.60s' needs whole numbers from 1 to %zu",
                         policy, layers);
    for (size_t cut = spaced.length; cut <= spaced.last_cut; cut += spaced.length)
        cuts[cut] = true;
    return TARE_OK;
}

static void add_segments(tare_schedule *schedule, const bool *cuts)
{
    size_t layers = schedule->links.count;

    for (size_t first = 1, last = 1; last < layers; last++) {
        if (cuts[last]) {
            tare_schedule_add(schedule, TARE_STEP_FORWARD, first, last);
            first = last + 1;
        }
    }
    for (size_t last = layers, first = layers; first >= 1; first--) {
        if (first > 1 && !cuts[first - 1])
            continue;
        if (last < layers)
            tare_schedule_add(schedule, TARE_STEP_FREE, last, last);
        tare_schedule_add(schedule, TARE_STEP_RECORD, first, last);
        tare_schedule_add(schedule, TARE_STEP_BACKWARD, first, last);
        last = first - 1;
    }
}

tare_status tare_schedule_from_policy(tare_schedule **out, const tare_chain *chain,
                                      const char *policy)
{
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(policy);
    TARE_TRY(tare_chain_check(chain));

    bool *cuts = calloc(chain->links.count + 1, sizeof *cuts);
    tare_status status = cuts ? read_cuts(cuts, chain->links.count, policy) : tare_fail_memory();
    if (status == TARE_OK)
        status = tare_schedule_begin(out, chain, policy);
    if (status == TARE_OK)
        add_segments(*out, cuts);
    free(cuts);
    return tare_schedule_complete(out, status);
}

/* Infinite if it does not fit. */
static double recompute_time(const tare_links *links, spacing spaced, uint64_t budget_bytes)
{
    uint64_t kept = tare_base_bytes(links);
    double seconds = 0;

    for (size_t first = 1, last; first <= links->count; first = last + 1) {
        last = first > spaced.last_cut ? links->count : first + spaced.length - 1;
        if (kept + tare_store_all_need(links, first, last) > budget_bytes)
            return INFINITY;
        kept += links->at[last].output;
    }
    for (size_t i = 1; i <= spaced.last_cut; i++)
        seconds += links->at[i].forward_s;
    return seconds;
}

tare_status tare_schedule_best_usual(tare_schedule **out, const tare_chain *chain,
                                     uint64_t budget_bytes)
{
    static const struct {
        const char *name;
        spacing (*spacing_of)(size_t count, size_t layers);
    } families[] = {{"sequential", sequential}, {"every", every}};
    size_t layers = chain->links.count;
    double best_s = INFINITY;
    char policy[32];

    for (size_t family = 0; family < TARE_COUNT_OF(families); family++) {
        for (size_t count = 1; count <= layers && best_s > 0; count++) {
            spacing spaced = families[family].spacing_of(count, layers);
            double seconds = recompute_time(&chain->links, spaced, budget_bytes);
            if (seconds < best_s) {
                best_s = seconds;
                tare_format(policy, sizeof policy, spaced.last_cut ? "%s:%zu" : "none",
                            families[family].name, count);
            }
        }
    }
    *out = NULL;
    return isfinite(best_s) ? tare_schedule_from_policy(out, chain, policy) : TARE_OK;
}
