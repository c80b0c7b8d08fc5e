#include "data/formats/date.h"

#include <string.h>
#include <strings.h>

#include "core/base/number.h"
#include "data/formats/text.h"

#define DIGITS "0123456789"

/* Puts one slash between the three parts of the day, so that a few formats cover all spellings. */
static void separate_parts(char *out, size_t size, const char *text)
{
    int used = 0;

    for (int part = 0; part < 3; part++) {
        int length = (int)strspn(
            text, tare_is_digit(*text) ? DIGITS : "ABCDEFGHIJLMNOPRSTUVYabcdefghijlmnoprstuvy");
        int kept = length == 4 && strncasecmp(text, "sept", 4) == 0 ? 3 : length < 9 ? length : 9;
        used += tare_format(out + used, size - used, "%.*s%s", kept, text, part < 2 ? "/" : "");
        text += length + (part < 2 ? strspn(text + length, "-/., ") : 0);
    }
    tare_format(out + used, size - used, "%s", text);
}

/* Returns what follows the day and any time, or NULL. */
static const char *read_calendar(struct tm *out, const char *text, bool is_month_first)
{
    const char *const days[] = {is_month_first ? "%m/%d/%Y" : "%d/%m/%Y", "%d/%b/%Y", "%b/%d/%Y",
                                "%Y/%m/%d", "%Y/%b/%d"};
    const char *const times[] = {"%H:%M:%S", "%H:%M", "%H", ""};
    bool is_year_first = strspn(text, DIGITS) == 4;
    const char *rest = NULL, *end = NULL;

    for (size_t i = is_year_first ? 3 : 0; !rest && i < (is_year_first ? 5 : 3); i++)
        rest = tare_read_time(out, text, days[i]);
    if (!rest)
        return NULL;

    size_t year_digits = is_year_first ? 4 : strspn(strchr(strchr(text, '/') + 1, '/') + 1, DIGITS);
    out->tm_year += year_digits == 2 ? 2000 : 0;
    struct tm normal = *out;
    timegm(&normal);
    if ((year_digits != 2 && year_digits != 4) || normal.tm_mday != out->tm_mday)
        return NULL;
    for (size_t i = 0; !end; i++) {
        *out = normal;
        end = tare_read_time(out, rest + strspn(rest, "T-_, "), times[i]);
    }
    return end;
}

tare_timestamp tare_date_of_seconds(double unix_seconds)
{
    tare_timestamp stamp = {""};
    if (!(unix_seconds >= 0 && unix_seconds < 2.5e11))
        return stamp;

    long long microseconds = llround(unix_seconds * 1e6);
    time_t whole = microseconds / 1000000;
    struct tm utc;
    size_t length = strftime(stamp.text, sizeof stamp.text, "%FT%T", gmtime_r(&whole, &utc));
    tare_format(stamp.text + length, sizeof stamp.text - length, ".%06lld+00:00",
                microseconds % 1000000);
    return stamp;
}

static tare_timestamp date_of_number(double number)
{
    const double days_before_1970 = 25569;

    if (number > 1e11)
        return tare_date_of_seconds(number / 1000);
    if (number > 1e8)
        return tare_date_of_seconds(number);

    tare_timestamp stamp =
        tare_date_of_seconds(number < 1e5 ? round((number - days_before_1970) * 86400) : NAN);
    stamp.text[strlen("2026-01-31T09:00:00")] = '\0'; /* a spreadsheet's time has no zone */
    return stamp;
}

tare_timestamp tare_read_date(const char *text, tare_date_order order)
{
    tare_timestamp stamp = {""};
    struct tm when = {0};
    char *end, separated[128];
    bool is_dotted = text[strspn(text, DIGITS)] == '.'; /* which always puts the day first */
    double number = tare_read_double(text, &end);

    if (!*end && !(end - text == 8 && strspn(text, DIGITS) == 8))
        return date_of_number(number);
    separate_parts(separated, sizeof separated, text);
    if (!*end) {
        tare_format(stamp.text, sizeof stamp.text, "%.4s-%.2s-%.2sT00:00:00", text, text + 4,
                    text + 6);
    } else if ((text = read_calendar(&when, separated, order == TARE_MONTH_FIRST && !is_dotted))) {
        int fraction = *text == '.' ? 1 + (int)strspn(text + 1, DIGITS) : 0;
        const char *zone = text + fraction + strspn(text + fraction, " ");
        if (tare_is_one_of(zone, "AM|PM")) {
            when.tm_hour = when.tm_hour % 12 + (tare_is_one_of(zone, "PM") ? 12 : 0);
            zone = "";
        }
        tare_format(stamp.text, sizeof stamp.text, "%04d-%02d-%02dT%02d:%02d:%02d%.*s%s",
                    when.tm_year + 1900, when.tm_mon + 1, when.tm_mday, when.tm_hour, when.tm_min,
                    when.tm_sec,
                    fraction > 7   ? 7
                    : fraction > 1 ? fraction
                                   : 0,
                    text, tare_is_one_of(zone, "Z|UTC|GMT") ? "+00:00" : zone);
    }
    return tare_timestamp_is_valid(stamp.text) ? stamp : (tare_timestamp){""};
}
