/* Each record of the model is described once, as a table of fields. Copying, checking, reading
 * and writing all follow the table, so a new field is one new row. */
#ifndef TARE_CORE_MODEL_SCHEMA_H
#define TARE_CORE_MODEL_SCHEMA_H

#include <tare/rules.h>

#include "core/model/explanation.h"

typedef enum tare_field_type {
    TARE_FIELD_TEXT,    /* const char *; absent when NULL */
    TARE_FIELD_NUMBER,  /* double; absent unless finite */
    TARE_FIELD_COUNT,   /* size_t; absent when 0 */
    TARE_FIELD_CHOICE,  /* an enum; absent when 0 */
    TARE_FIELD_NUMBERS, /* const double *; absent when NULL */
    TARE_FIELD_INDICES, /* const uint32_t *; absent when NULL */
    TARE_FIELD_TAGS     /* const tare_map * of text */
} tare_field_type;

typedef enum tare_presence {
    TARE_OPTIONAL, /* left out of a file when absent */
    TARE_WRITTEN,  /* always written, but a file may lack it */
    TARE_REQUIRED
} tare_presence;

typedef struct tare_field {
    const char *key;
    tare_field_type type;
    tare_presence presence;
    size_t offset;
    const char *const *choices; /* of a CHOICE, ending in NULL */
} tare_field;

typedef struct tare_schema {
    const char *noun;
    const void *blank; /* the record's _INIT */
    size_t size;
    const tare_field *fields; /* ending in a NULL key */
    size_t length_offset;     /* of the size_t that counts the items of the record's arrays */
} tare_schema;

/* The member at `offset`, as an lvalue of the given type. */
#define TARE_MEMBER(type, record, offset) (*(type *)((char *)(record) + (offset)))

extern const tare_schema tare_run_info_schema, tare_job_schema, tare_metric_def_schema,
    tare_comparison_schema, tare_point_info_schema, tare_metric_schema, tare_series_schema,
    tare_event_schema, tare_limit_schema, tare_attribution_schema, tare_explanation_schema;

/* As they are spelled in JSON. */
const char *tare_direction_name(tare_direction direction);
const char *tare_gate_name(tare_gate gate);
const char *tare_outcome_name(tare_outcome outcome);

/* Storage for a record of any schema. */
typedef union tare_any_record {
    tare_run_info run_info;
    tare_job job;
    tare_metric_def metric_def;
    tare_comparison comparison;
    tare_point_info point_info;
    tare_metric metric;
    tare_series series;
    tare_event event;
    tare_limit limit;
    tare_attribution attribution;
    tare_explanation explanation;
} tare_any_record;

/* Checks a caller's record and copies it, with its text and arrays, into one block to free().
 * Tags are not copied. `out` is the address of a pointer, set only on success. */
tare_status tare_record_copy(void *out, const tare_schema *schema, const void *given);

#endif
