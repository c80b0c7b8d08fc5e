#include "report/page.h"

#include <string.h>
#include <tare/check.h>

#include "core/base/options.h"
#include "measure/git/bisection.h"
#include "render/label.h"

/* From assets/, by cmake/embed.cmake. */
extern const unsigned char tare_asset_page_html[], tare_asset_report_html[], tare_asset_style_css[],
    tare_asset_script_js[];

tare_buffer *tare_page_begin(tare_page *page)
{
    if (page->heading)
        tare_html_element(page->out, "h2", "", page->heading);
    page->heading = NULL;
    return page->out;
}

const tare_metric *tare_main_metric(const tare_run *run, const tare_point *point)
{
    const tare_metric *metric = tare_point_metric(point, "time"), *each;

    for (size_t i = 0; !metric && (each = tare_point_metric_at(point, i)); i++) {
        const tare_metric_def *def = tare_run_metric_def(run, each->name);
        metric = def && def->priority == TARE_PRIORITY_PRIMARY ? each : NULL;
    }
    return metric ? metric : tare_point_metric_at(point, 0);
}

bool tare_is_of_scenario(const tare_point *point, const char *scenario)
{
    return strcmp(tare_point_get_info(point)->scenario, scenario) == 0;
}

void tare_html_label(tare_buffer *out, const char *tag, const tare_point *point)
{
    tare_buffer label = {0};

    tare_add_label(&label, point);
    tare_html_take(out, tag, "", &label);
}

static void write_sections(tare_page *page)
{
    static const struct {
        const char *heading;
        void (*write)(tare_page *page);
    } sections[] = {
        {NULL, tare_html_answer},
        {"Commits tested", tare_html_bisection},
        {"Verdicts", tare_html_verdicts},
        {"Ranks", tare_html_jobs},
        {"Speed against error", tare_html_quantization},
        {"Memory against time", tare_html_checkpointing},
        {"History", tare_html_history},
        {"Rankings", tare_html_rankings},
        {"Over time", tare_html_timelines},
        {"Where the time goes", tare_html_breakdowns},
        {"Results", tare_html_results},
        {"Scaling", tare_html_scaling},
        {"Samples", tare_html_samples},
        {"Conditions", tare_html_conditions},
    };

    bool has_contenders =
        tare_map_get(tare_point_tags(tare_run_point_at(page->run, 0)), "framework");
    tare_standings *ranked = has_contenders ? tare_page_rank(page, (tare_rank_options){0}) : NULL;

    page->standings = ranked ? ranked : page->standings;
    for (size_t i = 0; i < TARE_COUNT_OF(sections); i++) {
        page->heading = sections[i].heading;
        sections[i].write(page);
    }
    tare_standings_free(ranked);
}

/* `slots` is a name, its markup, and so on, to NULL. What is put in is not searched again. */
static void fill(tare_buffer *out, const unsigned char *template, const char *const *slots)
{
    const char *rest = (const char *)template;

    for (; *slots; slots += 2) {
        const char *slot = strstr(rest, slots[0]);
        tare_buffer_add_bytes(out, rest, (size_t)(slot - rest));
        tare_buffer_add(out, slots[1] ? slots[1] : "");
        rest = slot + strlen(slots[0]);
    }
    tare_buffer_add(out, rest);
}

static tare_status write_page(char **out, tare_page page, const tare_html_options *options)
{
    tare_buffer body = {0}, report = {0}, title = {0}, whole = {0};

    page.out = &body;
    if (options->title)
        tare_html_element(&body, "p", "soft", options->title);
    write_sections(&page);
    fill(options->fragment ? &whole : &report, tare_asset_report_html,
         (const char *[]){"{{style}}", (const char *)tare_asset_style_css, "{{body}}", body.text,
                          "{{version}}", TARE_VERSION, "{{script}}",
                          (const char *)tare_asset_script_js, NULL});
    tare_html_text(&title, options->title ? options->title : "tare report");
    if (!options->fragment)
        fill(&whole, tare_asset_page_html,
             (const char *[]){"{{title}}", title.text, "{{report}}", report.text, NULL});
    whole.failed |= body.failed || report.failed || title.failed;
    tare_buffer_clear(&body);
    tare_buffer_clear(&report);
    tare_buffer_clear(&title);
    return tare_buffer_finish(out, &whole);
}

tare_status tare_report_html(char **out, const tare_run *run, const tare_html_options *options)
{
    tare_html_options chosen = TARE_HTML_OPTIONS_INIT;
    tare_run *checked = NULL;
    tare_history_selection selection = {0};
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_TRY(tare_options_copy(&chosen, sizeof chosen, options));
    if (!run && chosen.bisection)
        run = tare_bisection_ends(chosen.bisection);

    tare_status status =
        chosen.history ? tare_select_history(&selection, chosen.history, chosen.view) : TARE_OK;
    if (status == TARE_OK && run && chosen.baseline && !chosen.findings)
        status = tare_check(&checked, chosen.baseline, run, NULL);
    if (status == TARE_OK)
        status = write_page(out,
                            (tare_page){.run = run,
                                        .baseline = chosen.baseline,
                                        .findings = checked           ? checked
                                                    : chosen.findings ? chosen.findings
                                                                      : run,
                                        .standings = chosen.standings,
                                        .has_given_standings = chosen.standings != NULL,
                                        .selection = chosen.history ? &selection : NULL,
                                        .bisection = chosen.bisection},
                            &chosen);
    tare_run_free(checked);
    tare_selection_clear(&selection);
    return status;
}
