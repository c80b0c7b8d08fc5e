/* What a table's heading says of its column: "name", "latency_ms", "memory (MiB, lower)". */
#ifndef TARE_DATA_FORMATS_TABLE_HEADING_H
#define TARE_DATA_FORMATS_TABLE_HEADING_H

#include <tare/run.h>

typedef enum tare_role {
    TARE_ROLE_UNDECIDED, /* until its cells have been seen */
    TARE_ROLE_IGNORED,
    TARE_ROLE_MEASURE,
    TARE_ROLE_TAG,
    /* A table has at most one column of each of the rest. */
    TARE_ROLE_NAME,
    TARE_ROLE_SCENARIO,
    TARE_ROLE_TAGS,
    TARE_ROLE_STATUS,
    TARE_ROLE_METRIC,
    TARE_ROLE_VALUE,
    TARE_ROLE_UNIT,
    TARE_ROLE_DIRECTION,
    TARE_ROLE_LOWER,
    TARE_ROLE_UPPER,
    TARE_ROLE_COUNT,
    TARE_ROLE_STDDEV,
    TARE_ROLE_RUN,
    TARE_ROLE_DATE,
    TARE_ROLE_COMMIT,
    TARE_ROLE_BRANCH,
    TARE_ROLE_MACHINE,
    TARE_ROLE_INDEX,
    TARE_ROLES
} tare_role;

typedef struct tare_heading {
    char name[128]; /* in lower case, without its unit */
    char unit[48];
    tare_role role;
    tare_direction direction;
    bool has_direction;
} tare_heading;

tare_heading tare_read_heading(const char *text);
/* Takes in what a heading has in brackets: a unit, a direction, "tag" or "ignore". */
void tare_heading_qualify(tare_heading *heading, const char *words);

/* Returns whether `text` names a direction. */
bool tare_read_direction(tare_direction *out, const char *text);
/* Lower for a time and higher for a rate. Nothing else is certain. */
tare_direction tare_direction_of_unit(const char *unit);

#endif
