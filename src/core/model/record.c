/* Checking and copying a record by its schema. */
#include <stdlib.h>
#include <string.h>

#include "core/base/error.h"
#include "core/base/options.h"
#include "core/base/secret.h"
#include "core/model/schema.h"

static bool is_array(const tare_field *field)
{
    return field->type == TARE_FIELD_NUMBERS || field->type == TARE_FIELD_INDICES;
}

static tare_status check_field(const tare_schema *schema, const tare_field *field, void *record)
{
    if (field->type == TARE_FIELD_CHOICE) {
        unsigned choice = TARE_MEMBER(unsigned, record, field->offset), count = 0;
        while (field->choices[count])
            count++;
        if (choice >= count)
            return tare_fail(TARE_ERR_ARGUMENT, "the %s's %s is %u, which is not a known value",
                             schema->noun, field->key, choice);
    }
    if (field->type == TARE_FIELD_NUMBER && !isfinite(TARE_MEMBER(double, record, field->offset)))
        TARE_MEMBER(double, record, field->offset) = NAN;

    bool needs_pointer = field->type == TARE_FIELD_TEXT ||
                         (is_array(field) && TARE_MEMBER(size_t, record, schema->length_offset));
    if (field->presence == TARE_REQUIRED && needs_pointer &&
        !TARE_MEMBER(const void *, record, field->offset))
        return tare_fail(TARE_ERR_ARGUMENT, "the %s has no %s", schema->noun, field->key);
    return TARE_OK;
}

/* The bytes that a field points to. */
static size_t payload_size(const tare_schema *schema, const tare_field *field, const void *record)
{
    if ((field->type != TARE_FIELD_TEXT && !is_array(field)) ||
        !TARE_MEMBER(const void *, record, field->offset))
        return 0;
    if (field->type == TARE_FIELD_TEXT)
        return strlen(TARE_MEMBER(const char *, record, field->offset)) + 1;
    return TARE_MEMBER(size_t, record, schema->length_offset) *
           (field->type == TARE_FIELD_NUMBERS ? sizeof(double) : sizeof(uint32_t));
}

static size_t aligned(size_t size)
{
    return (size + sizeof(double) - 1) / sizeof(double) * sizeof(double);
}

tare_status tare_record_copy(void *out, const tare_schema *schema, const void *given)
{
    tare_any_record record;
    if (!given)
        return tare_fail(TARE_ERR_ARGUMENT, "the %s is NULL", schema->noun);
    memcpy(&record, schema->blank, schema->size);
    TARE_TRY(tare_options_copy(&record, schema->size, given));

    size_t total = schema->size;
    for (const tare_field *field = schema->fields; field->key; field++) {
        TARE_TRY(check_field(schema, field, &record));
        total += aligned(payload_size(schema, field, &record));
    }

    char *copy = malloc(total);
    if (!copy)
        return tare_fail_memory();
    memcpy(copy, &record, schema->size);
    char *payload = copy + schema->size;
    for (const tare_field *field = schema->fields; field->key; field++) {
        if (field->type != TARE_FIELD_TEXT && !is_array(field))
            continue;
        size_t size = payload_size(schema, field, &record);
        TARE_MEMBER(void *, copy, field->offset) =
            size ? memcpy(payload, TARE_MEMBER(const void *, &record, field->offset), size) : NULL;
        if (size && field->type == TARE_FIELD_TEXT)
            tare_hide_passwords(payload);
        payload += aligned(size);
    }
    memcpy(out, &copy, sizeof copy);
    return TARE_OK;
}
