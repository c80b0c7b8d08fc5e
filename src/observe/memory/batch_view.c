/* A batch-size search. */
#include <tare/batch_search.h>

#include "core/base/unit.h"
#include "render/document.h"

static const char *remark_on(const tare_batch_trial *trial, const tare_batch_choice *choice)
{
    switch (trial->outcome) {
    case TARE_BATCH_OVER_BUDGET:
        return "over the budget";
    case TARE_BATCH_OUT_OF_MEMORY:
        return "out of memory";
    case TARE_BATCH_NOT_RUN:
        return "not run";
    default:
        return trial == choice->best ? "best" : trial == choice->fastest ? "fastest" : "";
    }
}

static void add_trial(tare_doc *doc, const tare_batch_trial *trial, const tare_batch_choice *choice)
{
    tare_style style = trial == choice->best ? TARE_BETTER : TARE_PLAIN;
    double spread = trial->time_s.upper / trial->time_s.estimate - 1;

    tare_doc_cell(doc, style, "%zu", trial->batch_size);
    tare_doc_quantity(doc, style, trial->items_per_second.estimate, "items/s");
    tare_doc_number(doc, TARE_MUTED, spread, "± %.1f%%", 100 * spread);
    tare_doc_quantity(doc, style, trial->time_s.estimate, "s");
    tare_doc_quantity(doc, style, trial->peak_bytes, "B");
    tare_doc_quantity(doc, TARE_MUTED,
                      isnan(trial->peak_bytes) ? rint(trial->predicted_bytes) : NAN, "B");
    tare_doc_cell(doc, style, "%s", trial->pool);
    tare_doc_cell(doc, style, "%s", remark_on(trial, choice));
}

static void add_limit(tare_buffer *line, const tare_batch_search *search)
{
    static const char *const limits[] = {
        [TARE_BATCH_PLATEAU] = "Larger sizes had stopped helping.",
        [TARE_BATCH_MEMORY] = "Memory ended the search",
        [TARE_BATCH_MAX_SIZE] = "The search reached the largest size allowed.",
        [TARE_BATCH_TIME] = "The time ran out, so a larger size may be faster.",
        [TARE_BATCH_STOPPED] = "The search was stopped early."};
    tare_batch_limit limit = tare_batch_search_choice(search)->limit;
    const tare_batch_trial *last = NULL;

    tare_buffer_add(line, limits[limit]);
    if (limit != TARE_BATCH_MEMORY)
        return;
    for (size_t i = 0; tare_batch_trial_at(search, i); i++)
        last = tare_batch_trial_at(search, i);
    if (last && !isnan(last->budget_bytes))
        tare_buffer_printf(line, ": the budget on %s is %s", last->pool,
                           TARE_BYTES(last->budget_bytes));
    tare_buffer_add(line, ".");
}

tare_status tare_report_batch_search(char **out, const tare_batch_search *search,
                                     const tare_report_options *options)
{
    tare_doc doc;
    TARE_TRY(tare_doc_open(&doc, out, options));
    TARE_REQUIRE(search);

    const tare_batch_choice *choice = tare_batch_search_choice(search);
    TARE_COLUMNS(&doc, {"Batch", TARE_NUMBERS}, {"Throughput", TARE_NUMBERS}, {"", TARE_NUMBERS},
                 {"Time", TARE_NUMBERS}, {"Peak", TARE_NUMBERS}, {"Predicted", TARE_NUMBERS},
                 {"In"}, {""});
    for (size_t i = 0; tare_batch_trial_at(search, i); i++)
        add_trial(&doc, tare_batch_trial_at(search, i), choice);
    tare_doc_end_table(&doc);
    if (!choice->best)
        tare_buffer_add(&doc.text, "No batch size could be measured. ");
    else if (choice->best == choice->fastest)
        tare_buffer_printf(&doc.text, "Use %zu, the fastest. ", choice->best->batch_size);
    else
        tare_buffer_printf(&doc.text, "Use %zu: it is about as fast as %zu, and smaller. ",
                           choice->best->batch_size, choice->fastest->batch_size);
    add_limit(&doc.text, search);
    tare_doc_gap(&doc);
    tare_doc_line(&doc, TARE_STRONG, "");
    for (size_t i = 0; !doc.options.omit_warnings && tare_batch_search_warning_at(search, i); i++) {
        tare_doc_gap(&doc);
        tare_doc_warning(&doc, "%s", tare_batch_search_warning_at(search, i));
    }
    return tare_doc_finish(out, &doc);
}
