#include "platform/system/variables.h"

#include <stdlib.h>
#include <string.h>

void tare_variables_add(tare_buffer *variables, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    tare_buffer_vprintf(variables, format, arguments);
    va_end(arguments);
    tare_buffer_add_bytes(variables, "", 1);
}

void tare_variables_add_all(tare_buffer *variables, const char *const *changes)
{
    for (; changes && *changes; changes++)
        tare_variables_add(variables, "%s", *changes);
}

const char *tare_variables_get(const tare_buffer *variables, const char *name)
{
    const char *value = getenv(name);
    size_t length = strlen(name);

    for (size_t at = 0; at < variables->length; at += strlen(variables->text + at) + 1) {
        const char *change = variables->text + at;
        if (strncmp(change, name, length) == 0 && strchr("=", change[length]))
            value = change[length] ? change + length + 1 : NULL;
    }
    return value;
}

/* The old value may be in the buffer, which may move. */
static void extend(tare_buffer *variables, const char *name, const char *before, const char *after)
{
    const char *value = tare_variables_get(variables, name);
    char *copy = strdup(value ? value : "");

    variables->failed |= !copy;
    tare_variables_add(variables, "%s=%s%s%s%s", name, before, copy ? copy : "",
                       value && *after ? " " : "", after);
    free(copy);
}

/* AddressSanitizer would refuse to start behind a preloaded library. */
void tare_variables_preload(tare_buffer *variables, const char *library)
{
    extend(variables, "LD_PRELOAD", "", library);
    extend(variables, "ASAN_OPTIONS", "verify_asan_link_order=0:", "");
}
