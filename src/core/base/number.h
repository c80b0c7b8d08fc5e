/* Numbers to and from text, with a decimal point whatever locale the host program has set. */
#ifndef TARE_CORE_BASE_NUMBER_H
#define TARE_CORE_BASE_NUMBER_H

#include <stdarg.h>
#include <time.h>

#include "core/base/error.h"

/* As vsnprintf, snprintf and strtod. */
int tare_vformat(char *out, size_t size, const char *format, va_list arguments)
    __attribute__((format(printf, 3, 0)));
int tare_format(char *out, size_t size, const char *format, ...) TARE_PRINTF(3);
double tare_read_double(const char *text, char **end);
/* As strptime, with the names of months in English. */
const char *tare_read_time(struct tm *out, const char *text, const char *format);

typedef struct tare_number_text {
    char text[32];
} tare_number_text;

/* Few digits that read back as exactly this finite value. */
tare_number_text tare_format_exactly(double value);

#endif
