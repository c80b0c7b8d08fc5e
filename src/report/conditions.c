/* Where, when and how it was measured. */
#include <string.h>

#include "analyze/gate/view.h"
#include "observe/monitor/process_log.h"
#include "render/view.h"

static bool has_own_table(const char *key, const char *value)
{
    return strcmp(key, TARE_PROCESSES_KEY) == 0 && value && *value == '[';
}

static void write_environment(tare_doc *doc, const tare_content *content)
{
    const tare_map *maps[] = {tare_run_environment(content->run), tare_run_metadata(content->run)};
    const tare_job *job = tare_run_job(content->run);
    const char *key;
    if (!doc->options.environment || tare_is_check(content->run))
        return;

    tare_add_run_label(&doc->text, tare_run_get_info(content->run));
    if (job)
        tare_buffer_printf(&doc->text, ", rank %zu of %zu in job %s", job->rank, job->rank_count,
                           job->id);
    tare_doc_line(doc, TARE_STRONG, "");
    for (size_t i = 0; i < TARE_COUNT_OF(maps); i++) {
        for (size_t k = 0; (key = tare_map_key_at(maps[i], k)); k++) {
            if (!has_own_table(key, tare_map_get(maps[i], key)))
                tare_doc_line(doc, TARE_MUTED, "  %-21s %s", key, tare_map_get(maps[i], key));
        }
    }
    tare_doc_gap(doc);
}

const tare_view tare_environment_view = {.media = TARE_TERMINAL, .write = write_environment};

static void add_fact(tare_doc *doc, const char *key, const char *value, const char *before)
{
    if ((!value && !before) || has_own_table(key, value))
        return;
    tare_doc_cell(doc, TARE_PLAIN, "%s", key);
    tare_doc_cell(doc, TARE_PLAIN, "%.2000s", value ? value : "");
    tare_doc_cell(doc, TARE_MUTED, "%.2000s",
                  !before                               ? ""
                  : value && strcmp(value, before) == 0 ? "the same"
                                                        : before);
}

static void add_map(tare_doc *doc, const tare_map *map, const tare_map *before)
{
    const char *key;

    for (size_t i = 0; (key = tare_map_key_at(map, i)); i++)
        add_fact(doc, key, tare_map_get(map, key), tare_map_get(before, key));
}

/* Each distinct set of the Points' conditions, once. */
static void add_point_conditions(tare_doc *doc, const tare_run *run)
{
    const tare_point *point;
    tare_table seen = {0};

    for (size_t i = 0; (point = tare_run_point_at(run, i)); i++) {
        tare_buffer pairs = {0};
        if (!tare_point_is_in(point, "scaling"))
            tare_add_pairs(&pairs, tare_point_conditions(point));
        if (pairs.text && !tare_table_get(&seen, pairs.text)) {
            add_fact(doc, seen.count == 0 ? "measured with" : tare_point_get_info(point)->name,
                     pairs.text, NULL);
            doc->out.failed |=
                tare_table_put(&seen, pairs.text, (void *)point, tare_keep) != TARE_OK;
        }
        tare_buffer_clear(&pairs);
    }
    tare_table_clear(&seen, tare_keep);
}

static void write_conditions(tare_doc *doc, const tare_content *content)
{
    static const tare_run_info nothing = TARE_RUN_INFO_INIT;
    const tare_run *run = content->run, *baseline = content->baseline;
    const tare_run_info *info = tare_run_get_info(run),
                        *before = baseline ? tare_run_get_info(baseline) : &nothing;
    if (!info)
        return;

    TARE_COLUMNS(doc, {"Fact"}, {"Value"}, {"In the baseline"});
    add_fact(doc, "run", info->id, before->id);
    add_fact(doc, "timestamp", info->timestamp, before->timestamp);
    add_fact(doc, "commit", info->commit, before->commit);
    add_fact(doc, "branch", info->branch, before->branch);
    add_point_conditions(doc, run);
    add_map(doc, tare_run_environment(run), tare_run_environment(baseline));
    add_map(doc, tare_run_metadata(run), tare_run_metadata(baseline));
    tare_doc_end_table(doc);
}

const tare_view tare_conditions_view = {
    .title = "Conditions", .media = TARE_PAGE, .write = write_conditions};
