#include "data/formats/config.h"

#include <string.h>
#include <strings.h>
#include <tare/units.h>

#include "core/base/file.h"
#include "core/base/number.h"
#include "core/base/unit.h"
#include "core/json/record_reader.h"
#include "data/formats/text.h"

enum {
    MOST_BYTES = 16 << 20
};

typedef tare_status member_reader(tare_rules *rules, const tare_place *place);

static tare_place place_of(const tare_place *object, tare_json_member member)
{
    return (tare_place){.value = member.value, .parent = object, .key = member.key};
}

static tare_status read_share(double *out, const tare_place *place)
{
    tare_number_text number;
    const char *text = number.text;

    if (tare_json_kind_of(place->value) == TARE_JSON_NUMBER)
        tare_format(number.text, sizeof number.text, "%.15g", tare_json_as_number(place->value));
    else
        TARE_TRY(tare_place_read_text(&text, place));
    return tare_place_error(place, tare_parse_fraction(out, text));
}

/* A number in the metric's own unit, or text such as "200ms". */
static tare_status read_amount(double *out, const char **unit, const tare_place *place)
{
    if (tare_json_kind_of(place->value) == TARE_JSON_NUMBER) {
        *out = tare_json_as_number(place->value);
        *unit = NULL;
        return isfinite(*out) ? TARE_OK : tare_place_refuse(place, "expected a finite number");
    }

    const char *text;
    char *end;
    TARE_TRY(tare_place_read_text(&text, place));
    *out = tare_read_double(text, &end);
    tare_unit given = tare_unit_of(end + strspn(end, " "));
    *out *= given.factor;
    *unit = *given.base ? given.base : NULL;
    return end > text && isfinite(*out)
               ? TARE_OK
               : tare_place_refuse(place, "expected an amount such as 200ms or 2GiB");
}

static tare_status add_amount(tare_limit *limit, double *amount, const tare_place *place)
{
    bool is_first = isnan(limit->tolerance) && isnan(limit->max) && isnan(limit->min);
    const char *earlier = limit->unit ? limit->unit : "";

    TARE_TRY(read_amount(amount, &limit->unit, place));
    if (is_first || strcmp(earlier, limit->unit ? limit->unit : "") == 0)
        return TARE_OK;
    return tare_place_refuse(place,
                             "the amounts of one limit must all have a unit of one kind, or none");
}

static tare_status read_limit_member(tare_limit *limit, const tare_place *place)
{
    if (strcmp(place->key, "name") == 0)
        return tare_place_read_text(&limit->name, place);
    if (strcmp(place->key, "metric") == 0)
        return tare_place_read_text(&limit->metric, place);
    if (strcmp(place->key, "threshold") == 0)
        return read_share(&limit->threshold, place);
    if (strcmp(place->key, "tolerance") == 0)
        return add_amount(limit, &limit->tolerance, place);
    if (strcmp(place->key, "max") == 0)
        return add_amount(limit, &limit->max, place);
    if (strcmp(place->key, "min") == 0)
        return add_amount(limit, &limit->min, place);
    if (strcmp(place->key, "why") == 0) /* JSON has no comments */
        return TARE_OK;
    if (strcmp(place->key, "ignore") != 0)
        return tare_place_refuse(
            place, "a limit has name, metric, threshold, tolerance, max, min, ignore and why");
    TARE_TRY(tare_place_expect(place, TARE_JSON_BOOLEAN));
    limit->ignore = tare_json_is_true(place->parent->value, place->key);
    return TARE_OK;
}

static tare_status read_limits(tare_rules *rules, const tare_place *limits)
{
    for (size_t i = 0; i < tare_json_length(limits->value); i++) {
        tare_place item = tare_place_item(limits, i);
        tare_limit limit = TARE_LIMIT_INIT;

        TARE_TRY(tare_place_expect(&item, TARE_JSON_OBJECT));
        for (tare_json_member each = tare_json_first(item.value); each.key;
             each = tare_json_next(each)) {
            tare_place place = place_of(&item, each);
            TARE_TRY(read_limit_member(&limit, &place));
        }
        TARE_TRY(tare_place_error(&item, tare_rules_add_limit(rules, &limit)));
    }
    return TARE_OK;
}

static tare_status read_alias(tare_rules *rules, const tare_place *place)
{
    const char *new_name;

    TARE_TRY(tare_place_read_text(&new_name, place));
    return tare_place_error(place, tare_rules_add_alias(rules, place->key, new_name));
}

static tare_status read_metric_def(tare_rules *rules, const tare_place *place)
{
    tare_any_record record;
    tare_status status = tare_record_read(&record, &tare_metric_def_schema, place, place->key);

    if (status == TARE_OK)
        status = tare_place_error(place, tare_rules_define_metric(rules, &record.metric_def));
    tare_record_release(&record, &tare_metric_def_schema);
    return status;
}

static tare_status read_members(tare_rules *rules, const tare_place *object, member_reader *read)
{
    TARE_TRY(tare_place_expect(object, TARE_JSON_OBJECT));
    for (tare_json_member each = tare_json_first(object->value); each.key;
         each = tare_json_next(each)) {
        tare_place place = place_of(object, each);
        TARE_TRY(read(rules, &place));
    }
    return TARE_OK;
}

static tare_status read_definitions(tare_rules *rules, const tare_place *place)
{
    bool has_any = strcmp(place->key, "metric_defs") == 0 && place->value;

    return has_any ? read_members(rules, place, read_metric_def) : TARE_OK;
}

static tare_status read_section(tare_rules *rules, const tare_place *place)
{
    static const char *const stems[] = {"thres", "limit", "alias", "metric_def"};

    if (strcmp(place->key, "threshold") == 0)
        return read_share(&rules->threshold, place);
    if (strcmp(place->key, "aliases") == 0)
        return read_members(rules, place, read_alias);
    if (strcmp(place->key, "metric_defs") == 0)
        return read_definitions(rules, place);
    if (strcmp(place->key, "limits") == 0) {
        TARE_TRY(tare_place_expect(place, TARE_JSON_ARRAY));
        return read_limits(rules, place);
    }
    /* calibrax's config.json has keys of its own, but a typo must not switch a limit off. */
    for (size_t i = 0; i < TARE_COUNT_OF(stems); i++) {
        if (strncasecmp(place->key, stems[i], strlen(stems[i])) == 0)
            return tare_place_refuse(place,
                                     "the keys are threshold, limits, aliases and metric_defs");
    }
    return TARE_OK;
}

/* `status` is that of getting the text. `kept`, unless it is NULL, takes the document. */
static tare_status parse(tare_rules **out, tare_json **kept, tare_status status, const char *text,
                         size_t length, const char *source, member_reader *read)
{
    tare_json *document = NULL;

    if (status == TARE_OK)
        status = tare_json_parse(&document, text, length, TARE_JSON_MOST_DEPTH);
    if (status == TARE_OK)
        status = tare_rules_new(out);
    if (status == TARE_OK)
        status = read_members(*out, &(tare_place){.value = document}, read);
    if (kept)
        *kept = document;
    else
        tare_json_free(document);
    if (status == TARE_OK)
        return TARE_OK;
    tare_rules_free(*out);
    *out = NULL;
    return tare_fail(status, "%s: %s", source ? source : "JSON", tare_last_error());
}

static tare_status load(tare_rules **out, tare_json **kept, const char *path, member_reader *read)
{
    tare_buffer content = {0};
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(path);

    tare_status status = tare_file_read(&content, path, MOST_BYTES);
    if (status == TARE_OK) {
        status = tare_text_decode(&content);
        status = parse(out, kept, status, content.text, content.length, path, read);
    }
    tare_buffer_clear(&content);
    return status;
}

tare_status tare_rules_from_json(tare_rules **out, const char *text, size_t length,
                                 const char *source)
{
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(text);
    return parse(out, NULL, TARE_OK, text, length, source, read_section);
}

tare_status tare_rules_load(tare_rules **out, const char *path)
{
    return load(out, NULL, path, read_section);
}

tare_status tare_config_load_definitions(tare_rules **out, const char *path)
{
    return load(out, NULL, path, read_definitions);
}

tare_status tare_config_load_document(tare_rules **out, tare_json **document, const char *path)
{
    return load(out, document, path, read_section);
}
