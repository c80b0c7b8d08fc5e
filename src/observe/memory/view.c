/* A memory analysis. */
#include <tare/memory.h>

#include "core/base/unit.h"
#include "render/view.h"

static void add_uses(tare_doc *doc, tare_style style, tare_memory_use first, tare_memory_use later)
{
    tare_doc_quantity(doc, style, first.peak_bytes, "B");
    tare_doc_quantity(doc, style, first.retained_bytes, "B");
    tare_doc_quantity(doc, style, later.peak_bytes, "B");
    tare_doc_quantity(doc, style, later.retained_bytes, "B");
}

static void write_stages(tare_doc *doc, const tare_memory_pool *pool)
{
    TARE_COLUMNS(doc, {""}, {"First peak", TARE_NUMBERS}, {"Retained", TARE_NUMBERS},
                 {"Later peak", TARE_NUMBERS}, {"Retained", TARE_NUMBERS});
    tare_doc_cell(doc, TARE_PLAIN, "whole call");
    add_uses(doc, TARE_STRONG, pool->first, pool->later);
    for (size_t i = 0; i < pool->stage_count; i++) {
        const tare_memory_stage *stage = pool->stages[i];
        if (doc->medium == TARE_TERMINAL)
            tare_doc_cell(doc, TARE_PLAIN, "%*s%s", 2 * (int)stage->depth, "", stage->name);
        else
            tare_doc_cell(doc, TARE_PLAIN, "%s", stage->path);
        add_uses(doc, TARE_PLAIN, stage->first, stage->later);
    }
    tare_doc_end_table(doc);
}

static void write_trend(tare_doc *doc, const tare_memory_pool *pool)
{
    tare_interval growth = pool->growth_bytes;

    if (pool->growth_calls == 0)
        tare_buffer_add(&doc->text, "Too few calls to look for a leak.");
    else if (pool->trend == TARE_MEMORY_CACHE)
        tare_buffer_printf(&doc->text, "No leak: it kept %s, and then stopped growing.",
                           TARE_BYTES(pool->kept_bytes[pool->calls - 1]));
    else
        tare_buffer_add(&doc->text, pool->trend == TARE_MEMORY_LEAK     ? "It leaks."
                                    : pool->trend == TARE_MEMORY_STEADY ? "No leak."
                                                                        : "No clear trend.");
    if (pool->growth_calls > 0)
        tare_buffer_printf(&doc->text, " Growth per call over the last %zu: %s ± %s.",
                           pool->growth_calls, TARE_BYTES(rint(growth.estimate) + 0.0),
                           TARE_BYTES(rint(growth.upper - growth.estimate)));
    tare_doc_line(doc, pool->trend == TARE_MEMORY_LEAK ? TARE_WORSE : TARE_PLAIN, "");
}

tare_status tare_report_memory_analysis(char **out, const tare_memory_analysis *analysis,
                                        const tare_report_options *options)
{
    const tare_memory_suggestion *suggestion;
    const tare_memory_pool *pool;
    tare_doc doc;
    TARE_TRY(tare_doc_open(&doc, out, options));
    TARE_REQUIRE(analysis);

    for (size_t i = 0; (pool = tare_memory_pool_at(analysis, i)); i++) {
        tare_doc_gap(&doc);
        tare_doc_add(&doc, TARE_STRONG, "%s", pool->name);
        tare_buffer_printf(&doc.text, ": %zu call%s, from %s in use", pool->calls,
                           tare_plural(pool->calls), TARE_BYTES(pool->baseline_bytes));
        if (!isnan(pool->free_bytes))
            tare_buffer_printf(&doc.text, " and %s free", TARE_BYTES(pool->free_bytes));
        tare_doc_line(&doc, TARE_PLAIN, "");
        write_stages(&doc, pool);
        write_trend(&doc, pool);
    }
    for (size_t i = 0; (suggestion = tare_memory_suggestion_at(analysis, i)); i++) {
        tare_doc_gap(&doc);
        tare_doc_add(&doc, TARE_UNSURE, "%s", suggestion->code);
        tare_doc_line(&doc, TARE_PLAIN, ": %s", suggestion->text);
    }
    for (size_t i = 0; !doc.options.omit_warnings && tare_memory_warning_at(analysis, i); i++) {
        tare_doc_gap(&doc);
        tare_doc_warning(&doc, "%s", tare_memory_warning_at(analysis, i));
    }
    return tare_doc_finish(out, &doc);
}
