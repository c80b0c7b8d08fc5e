#include "measure/runner/metric_pattern.h"

#include <string.h>

#include "core/base/buffer.h"
#include "core/base/number.h"

static const char digits[] = "0123456789";

/* POSIX lacks \d, and would take it for the letter. */
static void expand_digit_class(tare_buffer *out, const char *pattern)
{
    bool in_brackets = false;

    tare_buffer_add(out, "");
    for (const char *at = pattern; *at; at++) {
        size_t length = at[0] == '\\' && at[1] ? 2 : 1;
        if (strncmp(at, "\\d", 2) == 0)
            tare_buffer_add(out, in_brackets ? "0-9" : "[0-9]");
        else
            tare_buffer_add_bytes(out, at, length);
        in_brackets = *at == '[' || (in_brackets && *at != ']');
        at += length - 1;
    }
}

tare_status tare_metric_pattern_compile(regex_t *out, const char *pattern)
{
    tare_buffer expanded = {0};
    char problem[100];

    expand_digit_class(&expanded, pattern);
    int error = expanded.failed ? REG_ESPACE : regcomp(out, expanded.text, REG_EXTENDED);
    tare_buffer_clear(&expanded);
    if (error) {
        regerror(error, NULL, problem, sizeof problem);
        return tare_fail(TARE_ERR_ARGUMENT,
                         "the pattern '%.200s' is not an extended regular expression: %s", pattern,
                         problem);
    }
    if (out->re_nsub > 0)
        return TARE_OK;
    regfree(out);
    return tare_fail(TARE_ERR_ARGUMENT,
                     "the pattern '%.200s' needs parentheses around the number, as in "
                     "'([0-9.]+) tokens/s'",
                     pattern);
}

/* A pattern such as [0-9.,]+ also takes in commas between thousands and a sentence's full stop, and
 * stops short of an exponent. */
static tare_status read_number(double *out, const char *begin, const char *end)
{
    char number[80], *rest;
    size_t length = 0;

    while (end > begin && strchr(".,", end[-1]))
        end--;
    if (*end == 'e' || *end == 'E') {
        const char *exponent = end + 1 + (end[1] == '+' || end[1] == '-');
        end = strspn(exponent, digits) > 0 ? exponent + strspn(exponent, digits) : end;
    }
    for (const char *at = begin; at < end && length + 1 < sizeof number; at++) {
        if (*at != ',' || strspn(at + 1, digits) != 3)
            number[length++] = *at;
    }
    number[length] = '\0';
    *out = tare_read_double(number, &rest);
    if (rest > number && !*rest && isfinite(*out) && length + 1 < sizeof number)
        return TARE_OK;
    return tare_fail(TARE_ERR_WORKLOAD, "the pattern matched '%.*s', which is not a finite number",
                     (int)fmin((double)(end - begin), sizeof number), begin);
}

static tare_status find_in_line(double *out, const regex_t *pattern, const char *line)
{
    const char *begin = NULL, *end = NULL;
    regmatch_t match[2];

    for (const char *at = line;
         *at && regexec(pattern, at, 2, match, at > line ? REG_NOTBOL : 0) == 0;
         at += match[0].rm_eo > 0 ? match[0].rm_eo : 1) {
        if (match[1].rm_so < match[1].rm_eo) {
            begin = at + match[1].rm_so;
            end = at + match[1].rm_eo;
        }
    }
    return begin ? read_number(out, begin, end) : TARE_OK;
}

/* A carriage return ends a line too, since progress bars redraw with one. */
tare_status tare_metric_pattern_find(double *out, const regex_t *pattern, char *text, size_t length)
{
    *out = NAN;
    for (size_t at = length; at-- > 0 && isnan(*out);) {
        if (text[at] == '\n' || text[at] == '\r')
            text[at] = '\0';
        if (text[at] && (at == 0 || strchr("\n\r", text[at - 1])))
            TARE_TRY(find_in_line(out, pattern, text + at));
    }
    return TARE_OK;
}
