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
