#include "render/sentence.h"

#include <string.h>
#include <tare/report.h>
#include <tare/units.h>

#include "core/model/builtins.h"
#include "render/finding.h"
#include "render/text.h"

static bool is_time(const tare_comparison *comparison)
{
    return strcmp(comparison->metric, "time") == 0;
}

static tare_wording wording_for(const tare_comparison *comparison)
{
    return is_time(comparison) ? (tare_wording){"is", "slower", "faster"}
                               : (tare_wording){"has", "more", "less"};
}

static tare_evidence typical_of(const tare_comparison *comparison)
{
    return (tare_evidence){comparison->ratio, comparison->lower, comparison->upper};
}

static tare_evidence mean_of(const tare_comparison *comparison)
{
    return (tare_evidence){comparison->mean_ratio, comparison->mean_lower, comparison->mean_upper};
}

static bool has_bounds(tare_evidence evidence)
{
    /* A thousandfold range says nothing. */
    return evidence.lower > 0 && evidence.upper > 0 && evidence.upper < 1000 * evidence.lower;
}

static void add_name(tare_buffer *out, const char *name)
{
    tare_buffer_add(out, name ? "`" : "the baseline");
    if (name) {
        tare_add_escaped(out, name);
        tare_buffer_add(out, "`");
    }
}

static void add_capitalized(tare_buffer *out, const char *text)
{
    size_t first = out->length;

    tare_add_escaped(out, text);
    if (out->length > first && out->text[first] >= 'a' && out->text[first] <= 'z')
        out->text[first] -= 'a' - 'A';
}

const char *tare_metric_words(const char *metric)
{
    return strcmp(metric, "cpu_time") == 0         ? "CPU time"
           : strcmp(metric, "peak_rss_bytes") == 0 ? "peak memory"
                                                   : metric;
}

static void add_metric(tare_buffer *out, const tare_comparison *comparison)
{
    tare_add_escaped(out, tare_metric_words(comparison->metric));
}

/* " (95% interval 2.9% to 3.5%; 52 pairs)." or as much of it as is known. */
static void add_support(tare_buffer *out, const tare_comparison *comparison, tare_evidence evidence,
                        bool approximate)
{
    const char *opening = " (";

    if (has_bounds(evidence)) {
        tare_buffer_printf(out, " (%s", approximate ? "approximate " : "");
        if (!isnan(comparison->confidence))
            tare_buffer_printf(out, "%g%% ", 100 * comparison->confidence);
        tare_buffer_printf(out, "interval %s",
                           tare_say_range(evidence, wording_for(comparison)).text);
        opening = "; ";
    }
    if (comparison->pairs > 0)
        tare_buffer_printf(out, "%s%zu pair%s", opening, comparison->pairs,
                           comparison->pairs == 1 ? "" : "s");
    tare_buffer_add(out, has_bounds(evidence) || comparison->pairs > 0 ? ")." : ".");
}

/* "`B` is 3.2% slower than `A`" */
static void add_claim(tare_buffer *out, const tare_comparison *comparison, tare_evidence evidence)
{
    tare_wording words = wording_for(comparison);
    bool is_hint = comparison->verdict == TARE_VERDICT_INCONCLUSIVE;

    add_name(out, comparison->name);
    tare_buffer_printf(out, " %s %s ", is_hint ? "measured" : words.verb,
                       tare_say_change(evidence, words).text);
    if (!is_time(comparison)) {
        add_metric(out, comparison);
        tare_buffer_add(out, " ");
    }
    tare_buffer_add(out, "than ");
    add_name(out, comparison->baseline);
}

static void add_difference(tare_buffer *out, const tare_comparison *comparison)
{
    tare_evidence typical = typical_of(comparison), mean = mean_of(comparison);
    tare_wording words = wording_for(comparison);

    if (comparison->basis == TARE_BASIS_MEAN && mean.ratio > 0) {
        add_claim(out, comparison, mean);
        tare_buffer_add(out, " on average");
        add_support(out, comparison, mean, true);
        if (is_time(comparison) && (mean.ratio < typical.lower || mean.ratio > typical.upper))
            tare_buffer_printf(out,
                               "\nOccasional slow calls make the difference: a typical one is %s.",
                               tare_say_change(typical, words).text);
        return;
    }
    add_claim(out, comparison, typical);
    add_support(out, comparison, typical,
                comparison->pairs > 0 && !tare_has_enough_pairs(comparison));
    if (comparison->basis == TARE_BASIS_CPU_TIME)
        tare_buffer_add(out, "\nThis is by CPU time, which is steadier here; both only compute.");

    bool points_away = (mean.ratio < 1) != (typical.ratio < 1);
    bool stands_apart = (mean.lower > typical.upper || mean.upper < typical.lower) &&
                        fabs(mean.ratio / typical.ratio - 1) > TARE_DEFAULT_MARGIN;
    if (has_bounds(mean) && mean.ratio > 0 && (points_away || stands_apart))
        tare_buffer_printf(out, "\nThat is the typical pair; on average it is %s (roughly %s).",
                           tare_say_change(mean, words).text, tare_say_range(mean, words).text);
}

static void add_sameness(tare_buffer *out, const tare_comparison *comparison)
{
    add_name(out, comparison->name);
    tare_buffer_add(out, " has the same ");
    add_metric(out, comparison);
    tare_buffer_add(out, " as ");
    add_name(out, comparison->baseline);
    if (!isnan(comparison->margin))
        tare_buffer_printf(out, " to within %g%%", 100 * comparison->margin);
    add_support(out, comparison, typical_of(comparison), false);
}

/* For values that reach zero or below, which have no ratio. */
static void add_values(tare_buffer *out, const tare_run *run, const tare_comparison *comparison)
{
    const char *unit = tare_unit_in(run, comparison->metric);

    add_name(out, comparison->name);
    tare_buffer_add(out, " has a mean ");
    add_metric(out, comparison);
    tare_buffer_printf(out, " of %s, and ", tare_format_quantity(comparison->value, unit).text);
    add_name(out, comparison->baseline);
    tare_buffer_printf(out, " of %s", tare_format_quantity(comparison->baseline_value, unit).text);
    add_support(out, comparison, typical_of(comparison), false);
}

/* The rule of three: what n tries never showed is rarer than 3 in n, at 95%. */
static void add_blind_spot(tare_buffer *out, const tare_comparison *comparison)
{
    if (comparison->pairs >= TARE_FEWEST_PAIRS)
        tare_buffer_printf(out,
                           "\nSlow calls that strike fewer than 1 sample in %zu are not ruled out.",
                           comparison->pairs / 3);
}

static void add_reason_for_doubt(tare_buffer *out, const tare_comparison *comparison)
{
    double limit = 1 + comparison->margin;
    bool within_margin = comparison->upper < limit && comparison->lower > 1 / limit;

    if (within_margin && comparison->pairs < TARE_FEWEST_PAIRS_FOR_SAME && !is_time(comparison))
        tare_buffer_printf(out, "\nCalling that the same takes %d pairs.",
                           TARE_FEWEST_PAIRS_FOR_SAME);
    else if (within_margin && comparison->pairs < TARE_FEWEST_PAIRS_FOR_SAME)
        tare_buffer_printf(
            out, "\nCalling that the same takes %d pairs, to meet any occasional slow call.",
            TARE_FEWEST_PAIRS_FOR_SAME);
    else if (within_margin ? comparison->mean_ratio > 0
                           : comparison->upper < 1 && comparison->mean_ratio > 1)
        tare_buffer_printf(out,
                           "\nBut on average it was %s, from noise or from occasional slow calls.",
                           tare_say_change(mean_of(comparison), wording_for(comparison)).text);
    else if (!isnan(comparison->margin))
        tare_buffer_printf(out, "\nThat shows neither a difference nor a match within %g%%.",
                           100 * comparison->margin);
}

static void add_doubt(tare_buffer *out, const tare_comparison *comparison)
{
    tare_evidence typical = typical_of(comparison), mean = mean_of(comparison);

    if ((!has_bounds(typical) || (comparison->pairs > 0 && !tare_has_enough_pairs(comparison))) &&
        mean.ratio > 0) {
        add_claim(out, comparison, mean);
        tare_buffer_add(out, " in total");
        add_support(out, comparison, mean, true);
        tare_buffer_printf(out, "\nA verdict takes %s %d pairs.",
                           comparison->pairs < TARE_FEWEST_PAIRS ? "at least" : "more than",
                           TARE_FEWEST_PAIRS);
    } else {
        add_claim(out, comparison, typical);
        add_support(out, comparison, typical, false);
        if (comparison->gate != TARE_GATE_PASSED && !comparison->reason)
            add_reason_for_doubt(out, comparison);
    }
}

/* The judged totals differ from the Points' only by what was left out of the evidence. */
static void add_note_on_waits(tare_buffer *out, const tare_comparison *comparison)
{
    tare_evidence means = {comparison->value / comparison->baseline_value, NAN, NAN};

    if (comparison->basis != TARE_BASIS_CPU_TIME && !comparison->reason &&
        tare_means_disagree(comparison) &&
        fabs(means.ratio / comparison->mean_ratio - 1) > TARE_DEFAULT_MARGIN)
        tare_buffer_printf(out, "\nThis leaves out waits for a CPU. With them, its mean was %s.",
                           tare_say_change(means, wording_for(comparison)).text);
}

static void add_outlook(tare_buffer *out, const tare_run *run, const tare_comparison *comparison)
{
    double as_measured_s = tare_time_needed_s(run, comparison, false);

    tare_buffer_add(out, "\nAllow more time");
    if (as_measured_s > 0) {
        tare_buffer_add(out, comparison->gate == TARE_GATE_NONE ? ":" : " for the gate:");
        tare_add_time_needed(out, as_measured_s,
                             comparison->verdict == TARE_VERDICT_INCONCLUSIVE
                                 ? tare_time_needed_s(run, comparison, true)
                                 : as_measured_s);
    }
    tare_buffer_add(out, ".");
}

void tare_add_verdict(tare_buffer *out, const tare_run *run, const tare_comparison *comparison)
{
    if (isnan(comparison->ratio) && comparison->verdict <= TARE_VERDICT_WORSE &&
        !isnan(comparison->value)) {
        add_values(out, run, comparison);
    } else if (comparison->verdict > TARE_VERDICT_WORSE || !(comparison->ratio > 0)) {
        add_name(out, comparison->name);
        tare_buffer_add(out, " has no ratio to ");
        add_name(out, comparison->baseline);
        tare_buffer_add(out, " for ");
        add_metric(out, comparison);
        tare_buffer_add(out, ".");
    } else if (comparison->verdict == TARE_VERDICT_SAME) {
        add_sameness(out, comparison);
    } else if (comparison->verdict == TARE_VERDICT_INCONCLUSIVE) {
        add_doubt(out, comparison);
    } else {
        add_difference(out, comparison);
    }
    if (is_time(comparison) &&
        (comparison->verdict == TARE_VERDICT_SAME || comparison->gate == TARE_GATE_PASSED ||
         (comparison->verdict == TARE_VERDICT_BETTER &&
          comparison->pairs < TARE_FEWEST_PAIRS_FOR_SAME)))
        add_blind_spot(out, comparison);
    if (comparison->reason && *comparison->reason && comparison->pairs > 0) {
        tare_buffer_add(out, "\n");
        add_capitalized(out, comparison->reason);
        tare_buffer_add(out, ".");
    }
    if (is_time(comparison) && comparison->baseline)
        add_note_on_waits(out, comparison);
    if (tare_is_undecided(comparison) && comparison->ratio > 0)
        add_outlook(out, run, comparison);
}

void tare_add_side_note(tare_buffer *out, const tare_comparison *comparison)
{
    tare_evidence evidence = tare_comparison_evidence(comparison);
    tare_wording words = wording_for(comparison);
    if (!has_bounds(evidence))
        return;

    tare_buffer_add(out, "\n");
    add_capitalized(out, tare_metric_words(comparison->metric));
    tare_buffer_printf(out, ": %s, %s (%s).", tare_verdict_name(comparison->verdict),
                       tare_say_change(evidence, words).text, tare_say_range(evidence, words).text);
}

tare_status tare_report_verdict(char **out, const tare_run *run, size_t index)
{
    const tare_comparison *comparison = tare_run_comparison_at(run, index);
    tare_buffer text = {0};
    TARE_REQUIRE(out);
    *out = NULL;
    if (!comparison)
        return tare_fail(TARE_ERR_ARGUMENT, "the run has no comparison at index %zu", index);

    tare_add_verdict(&text, run, comparison);
    for (char *at = text.text; at && (at = strchr(at, '\n'));)
        *at = ' ';
    return tare_buffer_finish(out, &text);
}
