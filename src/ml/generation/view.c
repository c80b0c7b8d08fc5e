#include "render/view.h"

static bool is_generation(const tare_point *point)
{
    return tare_point_is_in(point, "generation") && tare_point_metric(point, "time_to_first_token");
}

static void add_uncertainty(tare_doc *doc, const tare_metric *metric)
{
    double share = metric ? metric->upper / metric->value - 1 : NAN;

    tare_doc_number(doc, TARE_MUTED, share, "± %.0f%%", 100 * share);
}

static void write_generations(tare_doc *doc, const tare_content *content)
{
    const tare_point *point;

    TARE_COLUMNS(doc, {"Generator"}, {"Prompt", TARE_NUMBERS}, {"Tokens", TARE_NUMBERS},
                 {"First token", TARE_NUMBERS}, {"", TARE_NUMBERS}, {"Tokens/s", TARE_NUMBERS},
                 {"", TARE_NUMBERS}, {"Each, p50", TARE_NUMBERS}, {"p90", TARE_NUMBERS},
                 {"p99", TARE_NUMBERS});
    for (size_t i = 0; (point = tare_run_point_at(content->run, i)); i++) {
        double tokens = tare_point_value(point, "tokens"),
               rate = tare_point_value(point, "tokens_per_second");
        if (!is_generation(point))
            continue;
        tare_doc_cell(doc, TARE_PLAIN, "%s", tare_point_get_info(point)->name);
        tare_doc_cell(doc, TARE_PLAIN, "%s", tare_point_tag(point, "prompt_tokens"));
        tare_doc_number(doc, TARE_PLAIN, tokens, "%.0f", tokens);
        tare_doc_quantity(doc, TARE_STRONG, tare_point_value(point, "time_to_first_token"), "s");
        add_uncertainty(doc, tare_point_metric(point, "time_to_first_token"));
        tare_doc_number(doc, TARE_STRONG, rate, "%.*f", rate < 10 ? 2 : 1, rate);
        add_uncertainty(doc, tare_point_metric(point, "tokens_per_second"));
        tare_doc_quantity(doc, TARE_PLAIN, tare_point_value(point, "token_time_p50"), "s");
        tare_doc_quantity(doc, TARE_PLAIN, tare_point_value(point, "token_time_p90"), "s");
        tare_doc_quantity(doc, TARE_PLAIN, tare_point_value(point, "token_time_p99"), "s");
    }
    tare_doc_end_table(doc);
}

const tare_view tare_generation_view = {.title = "Generation",
                                        .kind = "generation",
                                        .write = write_generations,
                                        .covers = is_generation};
