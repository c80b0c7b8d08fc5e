#include "render/finding.h"

#include <string.h>
#include <tare/units.h>

#include "core/base/number.h"
#include "core/base/unit.h"
#include "core/model/builtins.h"
#include "core/model/kind.h"
#include "render/text.h"

tare_phrase tare_say_ratio(double ratio)
{
    tare_phrase phrase = {""};

    if (ratio >= 2 || (ratio > 0 && ratio < 0.1))
        tare_format(phrase.text, sizeof phrase.text, "%.3g×", ratio);
    else if (!isnan(ratio))
        tare_format(phrase.text, sizeof phrase.text, "%+.1f%%",
                    fabs(ratio - 1) < 0.0005 ? 0 : 100 * (ratio - 1));
    return phrase;
}

tare_phrase tare_say_bounds(double lower, double upper)
{
    tare_phrase phrase = {""};

    if (lower < upper && strcmp(tare_say_ratio(lower).text, tare_say_ratio(upper).text) != 0)
        tare_format(phrase.text, sizeof phrase.text, "%.30s to %.30s", tare_say_ratio(lower).text,
                    tare_say_ratio(upper).text);
    return phrase;
}

bool tare_means_disagree(const tare_comparison *finding)
{
    double of_means = finding->value / finding->baseline_value;
    double gap = fabs(log(of_means / finding->ratio));

    return finding->pairs > 0 && gap > TARE_DEFAULT_MARGIN &&
           ((of_means < 1) != (finding->ratio < 1) || gap > fabs(log(finding->ratio)) / 4);
}

void tare_add_finding_note(tare_buffer *out, const tare_run *run, const tare_comparison *finding)
{
    const char *gap = "";

    if (finding->reason) {
        tare_buffer_printf(out, "%.*s", (int)fmin(300, (double)strcspn(finding->reason, "\n")),
                           finding->reason);
        gap = "; ";
    }
    if (finding->basis != TARE_BASIS_MEAN && tare_means_disagree(finding)) {
        tare_buffer_printf(out, "%sthe change is judged pair by pair, and the means differ by %s",
                           gap, tare_say_ratio(finding->value / finding->baseline_value).text);
        gap = "; ";
    }
    if (finding->baseline) {
        if (finding->pairs > 0)
            tare_buffer_printf(out, "%sagainst %s, in %zu pair%s", gap, finding->baseline,
                               finding->pairs, tare_plural(finding->pairs));
        else
            tare_buffer_printf(out, "%swas named %s", gap, finding->baseline);
        gap = "; ";
    }
    if (!isnan(finding->first_value))
        tare_buffer_printf(
            out, "%smeasured again, after %s", gap,
            tare_format_quantity(finding->first_value, tare_unit_in(run, finding->metric)).text);
}

tare_comparison tare_as_costs(const tare_run *run, const tare_comparison *finding)
{
    const tare_metric_def *def = tare_run_metric_def(run, finding->metric);

    return def && def->direction == TARE_DIRECTION_HIGHER ? tare_comparison_inverse(*finding)
                                                          : *finding;
}

double tare_time_needed_s(const tare_run *run, const tare_comparison *finding, bool if_unchanged)
{
    tare_comparison costs = tare_as_costs(run, finding);
    tare_policy_name policy = tare_run_is(run, "suite_comparison") ? TARE_POLICY_BEYOND_THRESHOLD
                                                                   : TARE_POLICY_ANY_CHANGE;
    double pairs = tare_pairs_needed(&costs, policy, if_unchanged ? 1 : costs.ratio);

    return ceil(pairs - (double)finding->pairs) * finding->pair_time_s;
}

static void add_rough_time(tare_buffer *out, const char *hedge, double seconds)
{
    if (seconds < 86400)
        tare_buffer_printf(out, " %s%s", hedge, tare_say_duration(fmax(seconds, 0.1)).text);
    else
        tare_buffer_add(out, " over a day");
}

void tare_add_time_needed(tare_buffer *out, double as_measured_s, double unchanged_s)
{
    bool are_alike = fabs(log(as_measured_s / unchanged_s)) < log(2);

    add_rough_time(out, "about ", are_alike ? fmax(as_measured_s, unchanged_s) : as_measured_s);
    tare_buffer_add(out, " more");
    if (are_alike)
        return;
    tare_buffer_add(out, " if the difference is as measured, and");
    add_rough_time(out, "", unchanged_s);
    tare_buffer_add(out, " if there is none");
}

tare_style tare_verdict_style(tare_verdict verdict)
{
    static const tare_style styles[] = {
        [TARE_VERDICT_INCONCLUSIVE] = TARE_UNSURE, [TARE_VERDICT_BETTER] = TARE_BETTER,
        [TARE_VERDICT_WORSE] = TARE_WORSE,         [TARE_VERDICT_MISSING] = TARE_UNSURE,
        [TARE_VERDICT_NEW] = TARE_ACCENT,          [TARE_VERDICT_FAILED] = TARE_FAILED,
        [TARE_VERDICT_INCOMPARABLE] = TARE_UNSURE};

    return styles[verdict];
}

void tare_doc_change(tare_doc *doc, tare_style style, tare_evidence change)
{
    tare_doc_number(doc, style, change.ratio, "%s", tare_say_ratio(change.ratio).text);
    tare_doc_range(doc, style, change.ratio, change.lower, change.upper);
    tare_doc_cell(doc, TARE_MUTED, "%s", tare_say_bounds(change.lower, change.upper).text);
}
