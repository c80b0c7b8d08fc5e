#include "core/base/number.h"

#include <float.h>
#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static locale_t c_locale;

static void open_c_locale(void)
{
    c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

/* uselocale affects this thread alone. Returns the locale to go back to. */
static locale_t enter_c_locale(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, open_c_locale);
    return uselocale(c_locale);
}

int tare_vformat(char *out, size_t size, const char *format, va_list arguments)
{
    locale_t previous = enter_c_locale();
    int length = vsnprintf(out, size, format, arguments);

    uselocale(previous);
    return length;
}

int tare_format(char *out, size_t size, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    int length = tare_vformat(out, size, format, arguments);
    va_end(arguments);
    return length;
}

const char *tare_read_time(struct tm *out, const char *text, const char *format)
{
    locale_t previous = enter_c_locale();
    const char *rest = strptime(text, format, out);

    uselocale(previous);
    return rest;
}

double tare_read_double(const char *text, char **end)
{
    locale_t previous = enter_c_locale();
    double value = strtod(text, end);

    uselocale(previous);
    return value;
}

tare_number_text tare_format_exactly(double value)
{
    tare_number_text number;

    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        tare_format(number.text, sizeof number.text, "%.*g", digits, value);
        if (tare_read_double(number.text, NULL) == value)
            break;
    }
    return number;
}
