#include "result/timestamp.h"

#include <string.h>
#include <time.h>

#include "base/number.h"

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

/* Consumes one of `separators` and two digits within a range. */
static bool take_part(const char **cursor, const char *separators, int least, int most)
{
    const char *text = *cursor;
    if (!*text || !strchr(separators, *text) || strspn(text + 1, "0123456789") != 2)
        return false;

    int value = (text[1] - '0') * 10 + (text[2] - '0');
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
