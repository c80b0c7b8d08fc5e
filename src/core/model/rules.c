#include "core/model/rules.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/error.h"
#include "core/model/schema.h"

tare_status tare_rules_new(tare_rules **out)
{
    TARE_REQUIRE(out);
    *out = calloc(1, sizeof **out);
    if (!*out)
        return tare_fail_memory();
    (*out)->threshold = NAN;
    return TARE_OK;
}

void tare_rules_free(tare_rules *rules)
{
    if (!rules)
        return;
    tare_list_clear(&rules->limits, free);
    tare_pattern_index_clear(&rules->names);
    tare_pattern_index_clear(&rules->metrics);
    tare_map_clear(&rules->aliases);
    tare_table_clear(&rules->metric_defs, free);
    free(rules);
}

static tare_status complete_limit(tare_limit *limit)
{
    bool has_amount = !isnan(limit->tolerance) || !isnan(limit->max) || !isnan(limit->min);

    if (limit->threshold < 0 || limit->tolerance < 0)
        return tare_fail(TARE_ERR_ARGUMENT, "a threshold or a tolerance must not be negative");
    if (limit->min > limit->max)
        return tare_fail(TARE_ERR_ARGUMENT, "the limit's min is above its max");
    if (!has_amount && isnan(limit->threshold) && !limit->ignore)
        return tare_fail(TARE_ERR_ARGUMENT,
                         "a limit needs threshold, tolerance, max, min or ignore");
    if (has_amount && !limit->metric)
        limit->metric = "time";
    return TARE_OK;
}

tare_status tare_rules_add_limit(tare_rules *rules, const tare_limit *limit)
{
    tare_limit *copy;
    TARE_REQUIRE(rules);
    if (rules->limits.count == TARE_MOST_LIMITS)
        return tare_fail(TARE_ERR_ARGUMENT, "there are over %d limits", TARE_MOST_LIMITS);
    TARE_TRY(tare_record_copy(&copy, &tare_limit_schema, limit));

    tare_status status = complete_limit(copy);
    if (status != TARE_OK) {
        free(copy);
        return status;
    }
    TARE_TRY(tare_list_push(&rules->limits, copy, free));
    TARE_TRY(tare_pattern_index_add(&rules->names, copy->name));
    return tare_pattern_index_add(&rules->metrics, copy->metric);
}

const char *tare_rules_latest_name(const tare_rules *rules, const char *name)
{
    for (const char *next; rules && (next = tare_map_get(&rules->aliases, name));)
        name = next;
    return name;
}

tare_status tare_rules_add_alias(tare_rules *rules, const char *old_name, const char *new_name)
{
    TARE_REQUIRE(rules);
    TARE_REQUIRE(old_name);
    TARE_REQUIRE(new_name);
    if (rules->aliases.values.count == TARE_MOST_LIMITS)
        return tare_fail(TARE_ERR_ARGUMENT, "there are over %d aliases", TARE_MOST_LIMITS);

    for (const char *name = new_name; name; name = tare_map_get(&rules->aliases, name)) {
        if (strcmp(name, old_name) == 0)
            return tare_fail(TARE_ERR_ARGUMENT, "the aliases of '%s' go round in a circle", name);
    }
    return tare_map_set(&rules->aliases, old_name, new_name);
}

tare_status tare_rules_define_metric(tare_rules *rules, const tare_metric_def *def)
{
    tare_metric_def *copy;
    TARE_REQUIRE(rules);
    TARE_TRY(tare_record_copy(&copy, &tare_metric_def_schema, def));

    copy->group = copy->group ? copy->group : "";
    copy->description = copy->description ? copy->description : "";
    return tare_table_put(&rules->metric_defs, copy->name, copy, free);
}

tare_status tare_rules_extend(tare_rules *rules, const tare_rules *source)
{
    const char *name;
    if (!source)
        return TARE_OK;

    if (!isnan(source->threshold))
        rules->threshold = source->threshold;
    for (size_t i = 0; i < source->limits.count; i++)
        TARE_TRY(tare_rules_add_limit(rules, source->limits.items[i]));
    for (size_t i = 0; (name = tare_map_key_at(&source->aliases, i)); i++)
        TARE_TRY(tare_rules_add_alias(rules, name, tare_map_get(&source->aliases, name)));
    for (size_t i = 0; i < source->metric_defs.count; i++)
        TARE_TRY(tare_rules_define_metric(rules, tare_table_at(&source->metric_defs, i)));
    return TARE_OK;
}
