/* Dates as tools and spreadsheets write them. */
#ifndef TARE_DATA_FORMATS_DATE_H
#define TARE_DATA_FORMATS_DATE_H

#include "core/model/timestamp.h"

/* How to read 01/02/2026. */
typedef enum tare_date_order {
    TARE_DAY_FIRST,
    TARE_MONTH_FIRST
} tare_date_order;

/* Each gives "" for what is not a date. A plain number is Unix time, in seconds or milliseconds,
 * or YYYYMMDD, or a spreadsheet's count of days, whichever falls in this era. */
tare_timestamp tare_read_date(const char *text, tare_date_order order);
tare_timestamp tare_date_of_seconds(double unix_seconds);

#endif
