/* ISO 8601 timestamps: YYYY-MM-DDTHH:MM:SS[.fraction][Z|±HH[:]MM]. */
#ifndef TARE_CORE_MODEL_TIMESTAMP_H
#define TARE_CORE_MODEL_TIMESTAMP_H

#include <tare/base.h>

typedef struct tare_timestamp {
    char text[40];
} tare_timestamp;

/* In UTC, to the microsecond. */
tare_timestamp tare_timestamp_now(void);
bool tare_timestamp_is_valid(const char *text);
/* Microseconds since 1970. The timestamp must be valid, and is local time if it has no offset. */
int64_t tare_instant_of(const char *timestamp);

#endif
