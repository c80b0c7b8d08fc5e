#include "store/pattern.h"

static const char *after_character(const char *text)
{
    do
        text++;
    while ((*text & 0xc0) == 0x80);
    return text;
}

bool tare_name_matches(const char *pattern, const char *text)
{
    const char *after_star = NULL, *retry = NULL;

    while (*text) {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = text;
        } else if (*pattern == '?' || *pattern == *text) {
            text = *pattern++ == '?' ? after_character(text) : text + 1;
        } else if (after_star) {
            pattern = after_star;
            text = retry = after_character(retry);
        } else {
            return false;
        }
    }
    while (*pattern == '*')
        pattern++;
    return !*pattern;
}
