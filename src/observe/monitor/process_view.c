/* The processes of a job that was watched. */
#include "core/json/json.h"
#include "observe/monitor/process_log.h"
#include "render/view.h"

enum {
    SHORT_TABLE_ROWS = 10,
    WIDEST_COMMAND = 60
};

static void write_row(tare_doc *doc, const tare_json *process)
{
    const char *command = tare_json_get_text(process, "command");
    double pid = tare_json_get_number(process, "pid");

    tare_doc_number(doc, TARE_MUTED, pid, "%.0f", pid);
    if (command)
        tare_add_shortened(&doc->text, command, WIDEST_COMMAND);
    tare_doc_cell(doc, TARE_PLAIN, "");
    tare_doc_quantity(doc, TARE_PLAIN, tare_json_get_number(process, "cpu_seconds"), "s");
    tare_doc_quantity(doc, TARE_PLAIN, tare_json_get_number(process, "peak_rss_bytes"), "B");
}

static void write_processes(tare_doc *doc, const tare_content *content)
{
    const char *text = tare_map_get(tare_run_metadata(content->run), TARE_PROCESSES_KEY);
    tare_json *all = NULL;
    size_t count = text && tare_point_is_in(tare_run_point_at(content->run, 0), "monitor") &&
                           tare_json_parse(&all, text, strlen(text), 4) == TARE_OK &&
                           tare_json_kind_of(all) == TARE_JSON_ARRAY
                       ? tare_json_length(all)
                       : 0;
    size_t shown = count <= SHORT_TABLE_ROWS || doc->medium == TARE_PAGE ? count : SHORT_TABLE_ROWS;

    if (count > 1) {
        tare_doc_gap(doc);
        TARE_COLUMNS(doc, {"Process", TARE_NUMBERS}, {"Command"}, {"CPU time", TARE_NUMBERS},
                     {"Peak RSS", TARE_NUMBERS});
        for (size_t i = 0; i < shown; i++)
            write_row(doc, tare_json_item(all, i));
        tare_doc_end_table(doc);
    }
    if (shown < count)
        tare_doc_line(doc, TARE_MUTED, "And %zu with less CPU time.", count - shown);
    tare_json_free(all);
}

const tare_view tare_processes_view = {.title = "Processes", .write = write_processes};
