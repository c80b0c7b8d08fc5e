#include "report/sentence.h"

#include <string.h>
#include <tare/report.h>

#include "base/number.h"
#include "report/terminal.h"
#include "stats/judge.h"

/* From this factor on, "2.4×" is easier to read than "140%". */
static const double large_factor = 1.5;

typedef struct phrase {
    char text[160];
} phrase;

typedef struct wording {
    const char *verb, *more, *less;
} wording;

static bool is_time(const tare_comparison *comparison)
{
    return strcmp(comparison->metric, "time") == 0;
}

static wording wording_for(const tare_comparison *comparison)
{
    return is_time(comparison) ? (wording){"is", "slower", "faster"}
                               : (wording){"has", "more", "less"};
}

/* Enough decimals to tell the bounds from the estimate. */
static int decimals_for(double width, int least)
{
    return width > 0 && isfinite(width) ? (int)fmin(fmax(least, ceil(-log10(width / 4))), least + 1)
                                        : least;
}

/* The size of `ratio` in the direction and notation of the evidence: "3.2%" or "2.41×". */
static phrase amount(double ratio, tare_evidence evidence)
{
    bool rose = evidence.ratio >= 1;
    double factor = rose ? ratio : 1 / ratio, width = evidence.upper - evidence.lower;
    double main_factor = rose ? evidence.ratio : 1 / evidence.ratio;
    phrase said;

    if (main_factor >= 1e6)
        tare_format(said.text, sizeof said.text, "%.3g×", factor);
    else if (main_factor >= large_factor)
        tare_format(said.text, sizeof said.text, "%.*f×", main_factor < 10 ? 2 : main_factor < 100,
                    factor);
    else
        tare_format(said.text, sizeof said.text, "%.*f%%", decimals_for(100 * width, 1),
                    100 * (rose ? ratio - 1 : 1 - ratio));
    return said;
}

/* "3.2% slower" */
static phrase change(tare_evidence evidence, wording words)
{
    phrase said;

    tare_format(said.text, sizeof said.text, "%s %s", amount(evidence.ratio, evidence).text,
                evidence.ratio >= 1 ? words.more : words.less);
    return said;
}

/* "2.9% to 3.5%" on one side of no change; "1.2% faster to 3.5% slower" across it. */
static phrase range(tare_evidence evidence, wording words)
{
    tare_evidence low = {evidence.lower, evidence.lower, evidence.upper};
    tare_evidence high = {evidence.upper, evidence.lower, evidence.upper};
    bool rose = evidence.ratio >= 1;
    phrase said;

    if (evidence.lower < 1 && evidence.upper >= 1)
        tare_format(said.text, sizeof said.text, "%s to %s", change(low, words).text,
                    change(high, words).text);
    else
        tare_format(said.text, sizeof said.text, "%s to %s",
                    amount(rose ? evidence.lower : evidence.upper, evidence).text,
                    amount(rose ? evidence.upper : evidence.lower, evidence).text);
    return said;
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

static void add_metric(tare_buffer *out, const tare_comparison *comparison)
{
    tare_add_escaped(out,
                     strcmp(comparison->metric, "cpu_time") == 0 ? "CPU time" : comparison->metric);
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
        tare_buffer_printf(out, "interval %s", range(evidence, wording_for(comparison)).text);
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
    wording words = wording_for(comparison);
    bool is_hint = comparison->verdict == TARE_VERDICT_INCONCLUSIVE;

    add_name(out, comparison->name);
    tare_buffer_printf(out, " %s %s ", is_hint ? "measured" : words.verb,
                       change(evidence, words).text);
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
    wording words = wording_for(comparison);

    if (comparison->basis == TARE_BASIS_MEAN && mean.ratio > 0) {
        add_claim(out, comparison, mean);
        tare_buffer_add(out, " on average");
        add_support(out, comparison, mean, true);
        if (mean.ratio < typical.lower || mean.ratio > typical.upper)
            tare_buffer_printf(out,
                               "\nOccasional slow calls make the difference: a typical one is %s.",
                               change(typical, words).text);
        return;
    }
    add_claim(out, comparison, typical);
    add_support(out, comparison, typical, false);
    if (comparison->basis == TARE_BASIS_CPU_TIME)
        tare_buffer_add(out, "\nThis is by CPU time, which is steadier here; both only compute.");

    bool points_away = (mean.ratio < 1) != (typical.ratio < 1);
    bool stands_apart = (mean.lower > typical.upper || mean.upper < typical.lower) &&
                        fabs(mean.ratio / typical.ratio - 1) > TARE_DEFAULT_MARGIN;
    if (has_bounds(mean) && mean.ratio > 0 && (points_away || stands_apart))
        tare_buffer_printf(out, "\nThat is the typical pair; on average it is %s (roughly %s).",
                           change(mean, words).text, range(mean, words).text);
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

    if (within_margin && comparison->pairs < TARE_FEWEST_PAIRS_FOR_SAME)
        tare_buffer_printf(
            out, "\nCalling that the same takes %d pairs, to meet any occasional slow call.",
            TARE_FEWEST_PAIRS_FOR_SAME);
    else if (within_margin ? comparison->mean_ratio > 0
                           : comparison->upper < 1 && comparison->mean_ratio > 1)
        tare_buffer_printf(out,
                           "\nBut on average it was %s, from noise or from occasional slow calls.",
                           change(mean_of(comparison), wording_for(comparison)).text);
    else if (!isnan(comparison->margin))
        tare_buffer_printf(out, "\nThat shows neither a difference nor a match within %g%%.",
                           100 * comparison->margin);
}

static void add_doubt(tare_buffer *out, const tare_comparison *comparison)
{
    tare_evidence typical = typical_of(comparison), mean = mean_of(comparison);

    if (!has_bounds(typical) && mean.ratio > 0) {
        add_claim(out, comparison, mean);
        tare_buffer_add(out, " in total");
        add_support(out, comparison, mean, true);
        tare_buffer_printf(out, "\nA verdict takes %s %d pairs.",
                           comparison->pairs < TARE_FEWEST_PAIRS ? "at least" : "more than",
                           TARE_FEWEST_PAIRS);
    } else {
        add_claim(out, comparison, typical);
        add_support(out, comparison, typical, false);
        add_reason_for_doubt(out, comparison);
    }
    tare_buffer_add(out, " Allow more time.");
}

void tare_add_verdict(tare_buffer *out, const tare_comparison *comparison)
{
    if (comparison->verdict > TARE_VERDICT_WORSE || !(comparison->ratio > 0)) {
        add_name(out, comparison->name);
        tare_buffer_add(out, " has no ratio to ");
        add_name(out, comparison->baseline);
        tare_buffer_add(out, " for ");
        add_metric(out, comparison);
        tare_buffer_add(out, ".");
    } else if (comparison->verdict == TARE_VERDICT_SAME) {
        add_sameness(out, comparison);
        add_blind_spot(out, comparison);
    } else if (comparison->verdict == TARE_VERDICT_INCONCLUSIVE) {
        add_doubt(out, comparison);
    } else {
        add_difference(out, comparison);
        if (comparison->verdict == TARE_VERDICT_BETTER &&
            comparison->pairs < TARE_FEWEST_PAIRS_FOR_SAME)
            add_blind_spot(out, comparison);
    }
}

void tare_add_side_note(tare_buffer *out, const tare_comparison *comparison)
{
    tare_evidence evidence = tare_comparison_evidence(comparison);
    wording words = wording_for(comparison);
    if (!has_bounds(evidence))
        return;

    tare_buffer_add(out, "\n");
    add_metric(out, comparison);
    tare_buffer_printf(out, ": %s, %s (%s).", tare_verdict_name(comparison->verdict),
                       change(evidence, words).text, range(evidence, words).text);
}

tare_status tare_report_verdict(char **out, const tare_run *run, size_t index)
{
    const tare_comparison *comparison = tare_run_comparison_at(run, index);
    tare_buffer text = {0};
    TARE_REQUIRE(out);
    *out = NULL;
    if (!comparison)
        return tare_fail(TARE_ERR_ARGUMENT, "the run has no comparison at index %zu", index);

    tare_add_verdict(&text, comparison);
    for (char *at = text.text; at && (at = strchr(at, '\n'));)
        *at = ' ';
    return tare_buffer_finish(out, &text);
}
