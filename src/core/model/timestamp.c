#include "core/model/timestamp.h"

#include <string.h>
#include <time.h>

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

static int two_digits(const char *text)
{
    return (text[0] - '0') * 10 + (text[1] - '0');
}

/* Consumes one of `separators` and two digits within a range. */
static bool take_part(const char **cursor, const char *separators, int least, int most)
{
    const char *text = *cursor;
    if (!*text || !strchr(separators, *text) || strspn(text + 1, "0123456789") != 2)
        return false;

    int value = two_digits(text + 1);
    *cursor += 3;
    return value >= least && value <= most;
}

bool tare_timestamp_is_valid(const char *text)
{
    if (strspn(text, "0123456789") != 4)
        return false;
    text += 4;
    if (!take_part(&text, "-", 1, 12) || !take_part(&text, "-", 1, 31) ||
        !take_part(&text, "T ", 0, 23) || !take_part(&text, ":", 0, 59) ||
        !take_part(&text, ":", 0, 60))
        return false;
    if (*text == '.')
        text += 1 + strspn(text + 1, "0123456789");
    if (!*text || strcmp(text, "Z") == 0)
        return true;
    if (strchr("+-", *text) && strspn(text + 1, "0123456789") == 4) /* as in +0100 */
        return !text[5];
    return take_part(&text, "+-", 0, 23) && take_part(&text, ":", 0, 59) && !*text;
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
