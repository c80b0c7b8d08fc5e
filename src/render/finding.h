/* One comparison, in words and as cells. Nothing here is escaped. */
#ifndef TARE_RENDER_FINDING_H
#define TARE_RENDER_FINDING_H

#include <tare/run.h>

#include "render/document.h"
#include "render/ratio.h"

/* "+3.2%", or "4.10×" from twice on. Empty for NaN. */
tare_phrase tare_say_ratio(double ratio);
/* "-1.0% to +4.2%". Empty without bounds that differ. */
tare_phrase tare_say_bounds(double lower, double upper);

/* Whether the two means of a paired finding seem to contradict its ratio. */
bool tare_means_disagree(const tare_comparison *finding);

/* Its reason, any such contradiction, its baseline's name and its first value. */
void tare_add_finding_note(tare_buffer *out, const tare_run *run, const tare_comparison *finding);

/* The same finding with ratios of costs, whichever way the Run says that its metric is better. */
tare_comparison tare_as_costs(const tare_run *run, const tare_comparison *finding);

/* " about 40 s more if the difference is as measured, and 20 min if there is none", from seconds.
 */
void tare_add_time_needed(tare_buffer *out, double as_measured_s, double unchanged_s);
/* For an undecided finding. NaN if it does not say what a pair takes. */
double tare_time_needed_s(const tare_run *run, const tare_comparison *finding, bool if_unchanged);

tare_style tare_verdict_style(tare_verdict verdict);
/* Three cells: the change, its plot and its interval. */
void tare_doc_change(tare_doc *doc, tare_style style, tare_evidence change);

#endif
