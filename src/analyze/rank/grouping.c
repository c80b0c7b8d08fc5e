/* Which Points are ranked against each other, and what each is called. */
#include <stdlib.h>
#include <string.h>

#include "analyze/rank/standings.h"
#include "core/model/identity.h"

/* What the Points of a group share, from most to least. */
typedef enum match_level {
    SAME_IDENTITY,
    SAME_NAME,
    SAME_SCENARIO
} match_level;

typedef struct grouping {
    const tare_rank_job *job;
    const char *by;
    bool by_varies;            /* within some Run */
    tare_map tagged_scenarios; /* those in which some Point has the tag */
    tare_map telling_tags;     /* those that tell Points of one name apart */
    bool contested, repeated; /* some group has two participants; some participant has two Points */
} grouping;

static void free_participant(void *participant)
{
    tare_list_clear(&((tare_participant *)participant)->points, tare_keep);
    free(participant);
}

void tare_group_free(void *group)
{
    tare_map_clear(&((tare_benchmark_group *)group)->tags);
    tare_table_clear(&((tare_benchmark_group *)group)->participants, free_participant);
    free(group);
}

static tare_status note_differences(tare_map *keys, const tare_map *tags, const tare_map *others)
{
    const char *key, *other;

    for (size_t i = 0; (key = tare_map_key_at(tags, i)); i++) {
        if (!(other = tare_map_get(others, key)) || strcmp(other, tare_map_get(tags, key)) != 0)
            TARE_TRY(tare_map_set(keys, key, ""));
    }
    return TARE_OK;
}

static tare_status collect_point(grouping *self, tare_table *tags_by_name, tare_buffer *key,
                                 const tare_point *point)
{
    const tare_point_info *info = tare_point_get_info(point);
    tare_map *tags = tare_point_tags(point);

    if (tare_map_get(tags, self->by))
        TARE_TRY(tare_map_set(&self->tagged_scenarios, info->scenario, ""));
    tare_add_identity(key, info->name, info->scenario, NULL);
    if (key->failed)
        return tare_fail_memory();

    const tare_map *first = tare_table_get(tags_by_name, key->text);
    if (!first)
        return tare_table_put(tags_by_name, key->text, tags, tare_keep);
    TARE_TRY(note_differences(&self->telling_tags, tags, first));
    return note_differences(&self->telling_tags, first, tags);
}

static tare_status collect_run(grouping *self, const tare_run *run)
{
    tare_table tags_by_name = {0};
    tare_status status = TARE_OK;

    for (size_t i = 0; status == TARE_OK && i < tare_run_point_count(run); i++) {
        tare_buffer key = {0};
        status = collect_point(self, &tags_by_name, &key, tare_run_point_at(run, i));
        tare_buffer_clear(&key);
    }
    tare_table_clear(&tags_by_name, tare_keep);
    self->by_varies = tare_map_get(&self->telling_tags, self->by);
    return status;
}

static void add_own_name(tare_buffer *label, const grouping *self, const tare_point *point)
{
    const tare_map *tags = tare_point_tags(point);
    const char *key;
    size_t shown = 0;

    tare_buffer_add(label, tare_point_get_info(point)->name);
    for (size_t i = 0; (key = tare_map_key_at(tags, i)); i++) {
        if (tare_map_get(&self->telling_tags, key))
            tare_buffer_printf(label, "%s%s=%s", shown++ ? ", " : " [", key,
                               tare_map_get(tags, key));
    }
    tare_buffer_add(label, shown ? "]" : "");
}

static tare_status find_contender(const tare_contender **out, const grouping *self, size_t run,
                                  const tare_point *point)
{
    const char *given = self->job->run_count > 1 ? tare_rank_run_label(self->job, run)
                                                 : tare_map_get(tare_point_tags(point), self->by);
    tare_buffer label = {0};
    char *text;

    if (given)
        return tare_add_contender(out, self->job->standings, given);
    add_own_name(&label, self, point);
    TARE_TRY(tare_buffer_finish(&text, &label));
    tare_status status = tare_add_contender(out, self->job->standings, text);
    free(text);
    return status;
}

/* Runs that each have one value of the tag are matched without it, since it only names them. */
static tare_status describe_group(tare_benchmark_group *group, const grouping *self,
                                  const tare_point *point, match_level wanted)
{
    const tare_point_info *info = tare_point_get_info(point);
    const tare_map *tags = tare_point_tags(point);
    bool several = self->job->run_count > 1;
    const char *key;

    if (!several && !tare_map_get(&self->tagged_scenarios, info->scenario))
        wanted = SAME_SCENARIO;
    group->benchmark =
        (tare_benchmark){wanted == SAME_SCENARIO ? NULL : info->name, info->scenario, &group->tags};
    for (size_t i = 0; wanted == SAME_IDENTITY && (key = tare_map_key_at(tags, i)); i++) {
        if (strcmp(key, self->by) != 0 || (several && self->by_varies))
            TARE_TRY(tare_map_set(&group->tags, key, tare_map_get(tags, key)));
    }
    return TARE_OK;
}

static tare_status find_group(tare_benchmark_group **out, const grouping *self,
                              const tare_point *point, match_level wanted)
{
    tare_table *groups = &self->job->standings->groups;
    tare_benchmark_group *fresh = calloc(1, sizeof *fresh);
    tare_buffer identity = {0};
    char *key = NULL;
    if (!fresh)
        return tare_fail_memory();

    tare_status status = describe_group(fresh, self, point, wanted);
    if (status == TARE_OK) {
        const tare_benchmark *shared = &fresh->benchmark;
        tare_add_identity(&identity, shared->name ? shared->name : "", shared->scenario,
                          shared->tags);
        status = tare_buffer_finish(&key, &identity);
    }
    if (status != TARE_OK || (*out = tare_table_get(groups, key)))
        tare_group_free(fresh);
    else
        status = tare_table_put(groups, key, *out = fresh, tare_group_free);
    free(key);
    return status;
}

static tare_status enter(grouping *self, size_t run, tare_point *point, match_level wanted)
{
    const tare_contender *contender;
    tare_benchmark_group *group = NULL;
    TARE_TRY(find_contender(&contender, self, run, point));
    TARE_TRY(find_group(&group, self, point, wanted));

    tare_participant *participant = tare_table_get(&group->participants, contender->label);
    self->repeated |= participant != NULL;
    if (!participant) {
        if (!(participant = malloc(sizeof *participant)))
            return tare_fail_memory();
        *participant = (tare_participant){.contender = contender, .run = self->job->runs[run]};
        TARE_TRY(
            tare_table_put(&group->participants, contender->label, participant, free_participant));
    }
    self->contested |= group->participants.count > 1;
    return tare_list_push(&participant->points, point, tare_keep);
}

static tare_status form_groups(grouping *self, match_level wanted)
{
    const tare_rank_job *job = self->job;

    tare_table_clear(&job->standings->groups, tare_group_free);
    self->contested = self->repeated = false;
    for (size_t run = 0; run < job->run_count; run++) {
        for (size_t i = 0; i < tare_run_point_count(job->runs[run]); i++)
            TARE_TRY(enter(self, run, tare_run_point_at(job->runs[run], i), wanted));
    }
    return TARE_OK;
}

/* Users also put the contender in the name, or its version in a tag. So if no two Points match,
 * match on less, provided that each contender keeps one Point in a group. */
static tare_status match_points(grouping *self)
{
    TARE_TRY(form_groups(self, SAME_IDENTITY));
    if (self->contested || self->job->standings->contenders.count < 2)
        return TARE_OK;
    for (match_level wanted = SAME_NAME; wanted <= SAME_SCENARIO; wanted++) {
        TARE_TRY(form_groups(self, wanted));
        if (self->contested && !self->repeated)
            return tare_standings_warn(self->job->standings,
                                       "no two points have the same %s, so they are matched by %s",
                                       wanted == SAME_NAME ? "name and tags" : "name",
                                       wanted == SAME_NAME ? "name" : "scenario");
    }
    TARE_TRY(form_groups(self, SAME_IDENTITY));
    return tare_standings_warn(self->job->standings, "no two contenders share a benchmark");
}

static tare_status line_up(grouping *self)
{
    const tare_rank_job *job = self->job;
    const tare_contender *added;

    for (size_t i = 0; i < job->run_count; i++) {
        TARE_TRY(collect_run(self, job->runs[i]));
        if (job->run_count > 1)
            TARE_TRY(tare_add_contender(&added, job->standings, tare_rank_run_label(job, i)));
    }
    if (job->options.by && !tare_map_key_at(&self->tagged_scenarios, 0) && job->run_count == 1)
        TARE_TRY(tare_standings_warn(job->standings,
                                     "no point has the tag '%s', so names are ranked", self->by));
    return match_points(self);
}

tare_status tare_group_points(const tare_rank_job *job)
{
    grouping self = {.job = job, .by = job->options.by ? job->options.by : "framework"};
    tare_status status = line_up(&self);

    tare_map_clear(&self.tagged_scenarios);
    tare_map_clear(&self.telling_tags);
    return status;
}
