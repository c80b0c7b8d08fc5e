#include "core/base/error.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/number.h"
#include "core/base/secret.h"

static _Thread_local char message[TARE_ERROR_SIZE];

void tare_set_error(const char *format, ...)
{
    char formatted[sizeof message];
    va_list arguments;

    va_start(arguments, format);
    tare_vformat(formatted, sizeof formatted, format, arguments);
    va_end(arguments);
    tare_hide_passwords(formatted);
    memcpy(message, formatted, strlen(formatted) + 1);
}

const char *tare_last_error(void)
{
    return message;
}

const char *tare_version(void)
{
    return TARE_VERSION;
}

void tare_free(void *text)
{
    free(text);
}
