/* A view is one feature's part of a report. src/report/report.c lists them all. */
#ifndef TARE_RENDER_VIEW_H
#define TARE_RENDER_VIEW_H

#include <string.h>
#include <tare/html.h>

#include "core/model/builtins.h"
#include "core/model/kind.h"
#include "core/model/map.h"
#include "core/model/point.h"
#include "core/model/schema.h"
#include "render/document.h"
#include "render/label.h"
#include "render/text.h"

/* What a report is about. Any of the pointers may be NULL. */
typedef struct tare_content {
    const tare_run *run, *baseline; /* in a check's text, `run` is the findings and has no Points */
    const tare_run *findings;       /* has the comparisons; often the Run itself */
    const char *findings_title;
    const tare_standings *standings;
    bool standings_were_given; /* otherwise ranked from the Run's `framework` tags */
    struct tare_history_selection *history;
    const tare_bisection *bisection;
    bool (*is_covered)(const tare_point *point); /* `covers` of the view for the Run's kind */
    const tare_profile *profile;
    const tare_run *explained; /* has the attributions */
} tare_content;

/* Each function is optional, and writes nothing unless the content has what it shows. */
typedef struct tare_view {
    const char *title; /* of its section on a page */
    const char *kind;  /* if set, it only applies to a Run of this kind */
    tare_medium media; /* 0 for all */
    void (*write)(tare_doc *doc, const tare_content *content);
    /* The answer in a sentence, if it has one. A report takes the first. */
    bool (*headline)(tare_doc *doc, const tare_content *content);
    bool has_text_headline; /* otherwise only a page shows it */
    bool headline_explains; /* otherwise the lines of any attributions follow it */
    /* The Points that it shows in text. The rest are listed, so that no kind can hide one. */
    bool (*covers)(const tare_point *point);
} tare_view;

static inline bool tare_is_covered(const tare_content *content, const tare_point *point)
{
    return content->is_covered && content->is_covered(point);
}

/* A cell with the Point's label. */
static inline void tare_doc_label(tare_doc *doc, const tare_point *point)
{
    tare_add_label(&doc->text, point);
    tare_doc_cell(doc, TARE_PLAIN, "");
}

/* A line for each of the Run's metadata under note/. */
static inline void tare_doc_notes(tare_doc *doc, const tare_run *run)
{
    const char *key;

    for (size_t i = 0; (key = tare_map_key_at(tare_run_metadata(run), i)); i++) {
        if (strncmp(key, "note/", 5) == 0)
            tare_doc_line(doc, TARE_MUTED, "%s", tare_map_get(tare_run_metadata(run), key));
    }
}

static inline tare_style tare_outcome_style(tare_outcome outcome)
{
    return outcome == TARE_OUTCOME_FAILED ? TARE_FAILED : TARE_UNSURE;
}

#endif
