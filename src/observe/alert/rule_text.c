/* Rules as people write them. The forms are listed in <tare/watch.h>. */
#include <string.h>

#include "core/base/number.h"
#include "core/base/unit.h"
#include "observe/alert/alert_words.h"
#include "observe/alert/alerter.h"

enum {
    LONGEST_RULE = 1024
};

typedef struct word {
    char text[128];
} word;

static bool is(const word *found, const char *text)
{
    return strcmp(found->text, text) == 0;
}

/* A run of comparison signs is a word of its own. Empty at the end. */
static word take_word(const char **cursor)
{
    const char *start = *cursor + strspn(*cursor, " \t");
    size_t signs = strspn(start, "<>="), length = signs ? signs : strcspn(start, " \t<>=");
    word out;

    tare_format(out.text, sizeof out.text, "%.*s", (int)length, start);
    *cursor = start + length;
    return out;
}

/* A number and its unit, with or without a space between. */
static word take_quantity(const char **cursor)
{
    word out = take_word(cursor);
    const char *ahead = *cursor;
    word next = take_word(&ahead);

    if (*next.text && !is(&next, "for") && !is(&next, "within") && !is(&next, "as")) {
        size_t used = strlen(out.text);
        tare_format(out.text + used, sizeof out.text - used, " %s", next.text);
        *cursor = ahead;
    }
    return out;
}

static tare_status read_limit(tare_armed_rule *armed, const tare_gauge_state *gauge, word quantity)
{
    char *suffix;
    double number = tare_read_double(quantity.text, &suffix);
    if (suffix == quantity.text || !isfinite(number))
        return tare_fail(TARE_ERR_ARGUMENT, "expected a limit, found '%s'", quantity.text);

    suffix += strspn(suffix, " ");
    if (strcmp(suffix, "%") == 0 && strcmp(gauge->unit, "%") != 0) {
        armed->ceiling_share = number / 100;
        return TARE_OK;
    }
    armed->rule.limit = number * tare_suffix_factor(suffix, gauge->unit);
    if (isnan(armed->rule.limit))
        return tare_fail(TARE_ERR_ARGUMENT, "%s is in %s, which '%s' does not measure", gauge->name,
                         *gauge->unit ? gauge->unit : "no unit", suffix);
    return TARE_OK;
}

static tare_status read_condition(tare_armed_rule *armed, const tare_gauge_state *gauge,
                                  const char **cursor)
{
    static const struct {
        const char *word;
        tare_condition condition;
        bool has_limit;
    } forms[] = {{">", TARE_ABOVE, true},        {"above", TARE_ABOVE, true},
                 {"<", TARE_BELOW, true},        {"below", TARE_BELOW, true},
                 {"silent", TARE_SILENT, false}, {"full", TARE_FILLING, false},
                 {"reaches", TARE_FILLING, true}};
    word found = take_word(cursor);

    for (size_t i = 0; i < TARE_COUNT_OF(forms); i++) {
        if (is(&found, forms[i].word)) {
            armed->rule.condition = forms[i].condition;
            return forms[i].has_limit ? read_limit(armed, gauge, take_quantity(cursor)) : TARE_OK;
        }
    }
    return tare_fail(TARE_ERR_ARGUMENT, "expected >, <, silent, full or reaches, found '%s'",
                     found.text);
}

static tare_status read_severity(tare_alert_severity *out, word name)
{
    for (*out = TARE_ALERT_CRITICAL; *out != TARE_ALERT_AUTOMATIC; --*out) {
        if (is(&name, tare_alert_severity_name(*out)))
            return TARE_OK;
    }
    return tare_fail(TARE_ERR_ARGUMENT, "expected info, warning, error or critical, found '%s'",
                     name.text);
}

static tare_status read_clauses(tare_rule *rule, const char *cursor)
{
    for (word clause = take_word(&cursor); *clause.text; clause = take_word(&cursor)) {
        if (is(&clause, "for")) {
            TARE_TRY(tare_parse_seconds(&rule->for_s, take_quantity(&cursor).text));
            rule->at_once = rule->for_s == 0;
        } else if (is(&clause, "within") && rule->condition == TARE_FILLING) {
            TARE_TRY(tare_parse_seconds(&rule->within_s, take_quantity(&cursor).text));
        } else if (is(&clause, "as")) {
            TARE_TRY(read_severity(&rule->severity, take_word(&cursor)));
        } else {
            return tare_fail(TARE_ERR_ARGUMENT, "expected %s'for' or 'as', found '%s'",
                             rule->condition == TARE_FILLING ? "'within', " : "", clause.text);
        }
    }
    return TARE_OK;
}

static tare_status read_rule(tare_gauge_state **gauge, tare_armed_rule *armed,
                             const tare_alerter *alerter, const char *cursor)
{
    if (strlen(cursor) > LONGEST_RULE)
        return tare_fail(TARE_ERR_ARGUMENT, "longer than the limit of %d bytes", LONGEST_RULE);

    TARE_TRY(tare_alerter_find(gauge, alerter, take_word(&cursor).text));
    TARE_TRY(read_condition(armed, *gauge, &cursor));
    return read_clauses(&armed->rule, cursor);
}

tare_status tare_read_rule(tare_gauge_state **gauge, tare_armed_rule *armed,
                           const tare_alerter *alerter, const char *text)
{
    *armed = (tare_armed_rule){.rule = TARE_RULE_INIT(NULL)};
    if (read_rule(gauge, armed, alerter, text) != TARE_OK)
        return tare_fail(TARE_ERR_ARGUMENT, "in the rule '%.200s': %s", text, tare_last_error());
    return TARE_OK;
}
