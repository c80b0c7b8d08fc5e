#include "store/instant.h"

#include <string.h>
#include <time.h>

static int two_digits(const char *text)
{
    return (text[0] - '0') * 10 + (text[1] - '0');
}

/* Of "Z", "+01:00" or "-0100". */
static int offset_s(const char *zone)
{
    if (*zone == 'Z')
        return 0;

    int minutes = two_digits(zone + 1) * 60 + two_digits(zone + strlen(zone) - 2);
    return minutes * (*zone == '-' ? -60 : 60);
}

int64_t tare_instant_of(const char *timestamp)
{
    struct tm parts = {.tm_year = two_digits(timestamp) * 100 + two_digits(timestamp + 2) - 1900,
                       .tm_mon = two_digits(timestamp + 5) - 1,
                       .tm_mday = two_digits(timestamp + 8),
                       .tm_hour = two_digits(timestamp + 11),
                       .tm_min = two_digits(timestamp + 14),
                       .tm_sec = two_digits(timestamp + 17),
                       .tm_isdst = -1};
    const char *rest = timestamp + strlen("YYYY-MM-DDTHH:MM:SS");
    int64_t microseconds = 0;

    rest += *rest == '.';
    for (int64_t weight = 100000; *rest >= '0' && *rest <= '9'; rest++, weight /= 10)
        microseconds += (*rest - '0') * weight;
    int64_t seconds = *rest ? timegm(&parts) - offset_s(rest) : mktime(&parts);
    return seconds * 1000000 + microseconds;
}
