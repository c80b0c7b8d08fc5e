#include "render/ratio.h"

#include "core/base/number.h"

/* From this factor on, "2.4×" is easier to read than "140%". */
static const double large_factor = 1.5;

/* Enough decimals to tell the bounds from the estimate. */
static int decimals_for(double width, int least)
{
    return width > 0 && isfinite(width) ? (int)fmin(fmax(least, ceil(-log10(width / 4))), least + 1)
                                        : least;
}

/* The size of `ratio` in the direction and notation of the evidence: "3.2%" or "2.41×". */
static tare_phrase amount(double ratio, tare_evidence evidence)
{
    bool rose = evidence.ratio >= 1;
    double factor = rose ? ratio : 1 / ratio, width = evidence.upper - evidence.lower;
    double main_factor = rose ? evidence.ratio : 1 / evidence.ratio;
    tare_phrase said;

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

tare_phrase tare_say_change(tare_evidence evidence, tare_wording words)
{
    tare_phrase said;

    tare_format(said.text, sizeof said.text, "%s %s", amount(evidence.ratio, evidence).text,
                evidence.ratio >= 1 ? words.more : words.less);
    return said;
}

tare_phrase tare_say_range(tare_evidence evidence, tare_wording words)
{
    tare_evidence low = {evidence.lower, evidence.lower, evidence.upper};
    tare_evidence high = {evidence.upper, evidence.lower, evidence.upper};
    bool rose = evidence.ratio >= 1;
    tare_phrase said;

    if (evidence.lower < 1 && evidence.upper >= 1)
        tare_format(said.text, sizeof said.text, "%s to %s", tare_say_change(low, words).text,
                    tare_say_change(high, words).text);
    else
        tare_format(said.text, sizeof said.text, "%s to %s",
                    amount(rose ? evidence.lower : evidence.upper, evidence).text,
                    amount(rose ? evidence.upper : evidence.lower, evidence).text);
    return said;
}
