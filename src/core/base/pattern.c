#include "core/base/pattern.h"

static const char *after_character(const char *text)
{
    do
        text++;
    while ((*text & 0xc0) == 0x80);
    return text;
}

bool tare_pattern_matches(const char *pattern, const char *text)
{
    const char *after_star = NULL, *star_end = NULL;
    if (!pattern)
        return true;

    /* Only the latest star ever needs to take more, so nothing is exponential. */
    while (*text) {
        if (*pattern == '*') {
            after_star = ++pattern;
            star_end = text;
        } else if (*pattern == '?' || *pattern == *text) {
            text = *pattern++ == '?' ? after_character(text) : text + 1;
        } else if (after_star) {
            pattern = after_star;
            text = star_end = after_character(star_end);
        } else {
            return false;
        }
    }
    while (*pattern == '*')
        pattern++;
    return !*pattern;
}
