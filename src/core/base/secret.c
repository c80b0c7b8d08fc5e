#include "core/base/secret.h"

#include <stdbool.h>
#include <string.h>

/* Returns where the text's end has moved to. */
static char *hide(char *begin, const char *stop, char *end)
{
    if (stop == begin)
        return end;
    *begin = '*';
    memmove(begin + 1, stop, strlen(stop) + 1);
    return end - (stop - begin - 1);
}

/* It runs to the last @, since people forget to encode theirs. A message may have cut that off, and
 * then all that follows the colon goes, unless it is a port. */
static char *hide_after_user(char *authority, char *end)
{
    char *colon = authority + strcspn(authority, ":/?@[");
    if (colon >= end || *colon++ != ':')
        return end;

    const char *at = memrchr(colon, '@', (size_t)(end - colon)),
               *past_digits = colon + strspn(colon, "0123456789");
    bool is_port = past_digits == end || strchr("/?,:", *past_digits);
    return at || !is_port ? hide(colon, at ? at : end, end) : end;
}

static char *hide_in_query(char *url, char *end)
{
    static const char key[] = "password=";

    for (char *value = url; (value = memmem(value, (size_t)(end - value), key, strlen(key)));) {
        value += strlen(key);
        const char *next = memchr(value, '&', (size_t)(end - value));
        end = hide(value, next ? next : end, end);
    }
    return end;
}

void tare_hide_passwords(char *text)
{
    while (text && (text = strstr(text, "postgres"))) {
        text += strlen("postgres");
        text += strncmp(text, "ql", 2) == 0 ? 2 : 0;
        if (strncmp(text, "://", 3) != 0)
            continue;
        text += 3;
        text = hide_after_user(text, hide_in_query(text, text + strcspn(text, " \t\n'\"`\\")));
    }
}
