#include "core/model/timestamp.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/number.h"

tare_timestamp tare_timestamp_now(void)
{
    tare_timestamp stamp;
    struct timespec now;
    struct tm utc;

    clock_gettime(CLOCK_REALTIME, &now);
    gmtime_r(&now.tv_sec, &utc);
    tare_format(stamp.text, sizeof stamp.text, "%04d-%02d-%02dT%02d:%02d:%02d.%06ld+00:00",
                utc.tm_year + 1900, utc.tm_mon + 1, utc.tm_mday, utc.tm_hour, utc.tm_min,
                utc.tm_sec, now.tv_nsec / 1000);
    return stamp;
}

/* False unless it is valid. `*zone` gets what follows the seconds and their fraction. */
static bool parse(struct tm *out, const char **zone, const char *text)
{
    const char *rest = tare_read_time(out, text, "%Y-%m-%d");
    char canonical[80];
    if (!rest || !*rest || !strchr("T ", *rest) || !tare_read_time(out, rest + 1, "%H:%M:%S"))
        return false;

    /* strptime also takes spaces and single digits, which other readers of a Run would not. */
    int length = tare_format(canonical, sizeof canonical, "%04d-%02d-%02d%c%02d:%02d:%02d",
                             out->tm_year + 1900, out->tm_mon + 1, out->tm_mday, *rest,
                             out->tm_hour, out->tm_min, out->tm_sec);
    if (strncmp(text, canonical, length) != 0 || out->tm_sec > 60)
        return false;
    *zone = text + length + (text[length] == '.' ? 1 + strspn(text + length + 1, "0123456789") : 0);
    if (!**zone || strcmp(*zone, "Z") == 0)
        return true;
    rest = strchr("+-", **zone) ? tare_read_time(out, *zone, "%z") : NULL;
    return rest && !*rest && rest - *zone >= 5 &&
           (rest - *zone == 5 || labs(out->tm_gmtoff) < 86400);
}

bool tare_timestamp_is_valid(const char *text)
{
    const char *zone;

    return parse(&(struct tm){0}, &zone, text);
}

int64_t tare_instant_of(const char *timestamp)
{
    struct tm parts = {.tm_isdst = -1};
    const char *zone = timestamp, *digit = timestamp + strlen("YYYY-MM-DDTHH:MM:SS.");
    int64_t microseconds = 0;

    parse(&parts, &zone, timestamp);
    for (int64_t weight = 100000; digit < zone; digit++, weight /= 10)
        microseconds += (*digit - '0') * weight;
    long offset_s = parts.tm_gmtoff;
    return (*zone ? timegm(&parts) - offset_s : mktime(&parts)) * 1000000 + microseconds;
}
