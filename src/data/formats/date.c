#include "data/formats/date.h"

#include <string.h>
#include <time.h>

#include "core/base/number.h"
#include "data/formats/text.h"

/* A number, or a month's name. `digits` is 0 for a name. */
typedef struct part {
    int value, digits;
} part;

static bool take_month_name(part *out, const char **text)
{
    static const char *const months[] = {"jan|january", "feb|february", "mar|march",
                                         "apr|april",   "may",          "jun|june",
                                         "jul|july",    "aug|august",   "sep|sept|september",
                                         "oct|october", "nov|november", "dec|december"};
    char word[12] = "";

    for (size_t i = 0; i + 1 < sizeof word && tare_lower(**text) >= 'a'; i++)
        word[i] = *(*text)++;
    for (*out = (part){1, 0}; out->value <= 12; out->value++) {
        if (tare_is_one_of(word, months[out->value - 1]))
            return true;
    }
    return false;
}

static part take_number(const char **text, int most_digits)
{
    part number = {0};

    for (; number.digits < most_digits && tare_is_digit(**text); number.digits++)
        number.value = 10 * number.value + *(*text)++ - '0';
    return number;
}

static bool take_day(struct tm *out, const char **text, tare_date_order order)
{
    bool is_dotted = (*text)[strspn(*text, "0123456789")] == '.';
    part parts[3];

    for (size_t i = 0; i < 3; i++) {
        *text += i > 0 ? strspn(*text, "-/., ") : 0;
        parts[i] = take_number(text, 4);
        if (parts[i].digits == 0 && !take_month_name(&parts[i], text))
            return false;
    }

    bool year_first = parts[0].digits == 4;
    bool month_first = parts[0].digits == 0 ||
                       (order == TARE_MONTH_FIRST && !year_first && !is_dotted && parts[1].digits);
    part year = parts[year_first ? 0 : 2], day = parts[year_first ? 2 : month_first];
    out->tm_year = year.digits == 2 ? year.value + 100 : year.value - 1900;
    out->tm_mon = parts[!month_first].value - 1;
    out->tm_mday = day.value;

    struct tm normal = *out;
    timegm(&normal);
    return (year.digits == 2 || year.digits == 4) && day.digits > 0 &&
           normal.tm_mon == out->tm_mon && normal.tm_year == out->tm_year;
}

static void take_time(struct tm *out, const char **text)
{
    int *fields[] = {&out->tm_hour, &out->tm_min, &out->tm_sec};

    for (size_t i = 0; i < 3 && (i == 0 || **text == ':'); i++) {
        *text += strspn(*text, i == 0 ? "T-_, " : ":");
        *fields[i] = take_number(text, 2).value;
    }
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
    char *end;
    double number = tare_read_double(text, &end);

    if (!*end && !(end - text == 8 && strspn(text, "0123456789") == 8))
        return date_of_number(number);
    if (!*end) {
        tare_format(stamp.text, sizeof stamp.text, "%.4s-%.2s-%.2sT00:00:00", text, text + 4,
                    text + 6);
    } else if (take_day(&when, &text, order)) {
        take_time(&when, &text);
        int fraction = *text == '.' ? 1 + (int)strspn(text + 1, "0123456789") : 0;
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
