/* Where, when and how it was measured. */
#include <string.h>

#include "core/base/table.h"
#include "render/label.h"
#include "report/page.h"

typedef struct listing {
    tare_buffer *out;
    size_t rows;
    bool has_baseline;
} listing;

static void write_fact(listing *list, const char *key, const char *value, const char *before)
{
    if ((!value && !before) || list->rows++ >= TARE_MOST_ROWS)
        return;
    tare_html_row(list->out, list->rows - 1);
    tare_html_element(list->out, "td", "", key);
    tare_html_printf(list->out, "td", "", "%.2000s", value ? value : "");
    if (list->has_baseline)
        tare_html_printf(list->out, "td", "soft", "%.2000s",
                         !before                               ? ""
                         : value && strcmp(value, before) == 0 ? "the same"
                                                               : before);
}

static void write_map(listing *list, const tare_map *map, const tare_map *before)
{
    const char *key;

    for (size_t i = 0; (key = tare_map_key_at(map, i)); i++)
        write_fact(list, key, tare_map_get(map, key), tare_map_get(before, key));
}

/* Each way that Points were measured, once. */
static void write_manners(listing *list, const tare_run *run)
{
    const tare_point *point;
    tare_table seen = {0};

    for (size_t i = 0; (point = tare_run_point_at(run, i)); i++) {
        tare_buffer manner = {0};
        if (!tare_is_of_scenario(point, "scaling"))
            tare_add_pairs(&manner, tare_point_conditions(point));
        if (manner.text && !tare_table_get(&seen, manner.text)) {
            write_fact(list, seen.count == 0 ? "measured with" : tare_point_get_info(point)->name,
                       manner.text, NULL);
            list->out->failed |=
                tare_table_put(&seen, manner.text, (void *)point, tare_keep) != TARE_OK;
        }
        tare_buffer_clear(&manner);
    }
    tare_table_clear(&seen, tare_keep);
}

void tare_html_conditions(tare_page *page)
{
    static const tare_run_info nothing = TARE_RUN_INFO_INIT;
    const tare_run_info *info = tare_run_get_info(page->run),
                        *before = page->baseline ? tare_run_get_info(page->baseline) : &nothing;
    if (!info)
        return;

    listing list = {tare_page_begin(page), 0, page->baseline != NULL};
    tare_html_table_open(list.out);
    TARE_HEADINGS(list.out, "Fact", "Value", page->baseline ? "In the baseline" : NULL);
    write_fact(&list, "run", info->id, before->id);
    write_fact(&list, "timestamp", info->timestamp, before->timestamp);
    write_fact(&list, "commit", info->commit, before->commit);
    write_fact(&list, "branch", info->branch, before->branch);
    write_manners(&list, page->run);
    write_map(&list, tare_run_environment(page->run), tare_run_environment(page->baseline));
    write_map(&list, tare_run_metadata(page->run), tare_run_metadata(page->baseline));
    tare_html_table_close(list.out, list.rows);
}
