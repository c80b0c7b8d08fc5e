#include "measure/ci/config.h"

#include <stdlib.h>
#include <string.h>
#include <tare/units.h>

#include "core/json/record_reader.h"
#include "data/formats/config.h"

enum {
    MOST_SUITES = 100
};

static tare_status read_text(const char **out, const tare_place *place)
{
    TARE_TRY(tare_place_read_text(out, place));
    return **out ? TARE_OK : tare_place_refuse(place, "it is empty");
}

/* One text, or an array of them. */
static tare_status read_texts(const char ***out, const tare_place *place)
{
    bool is_array = tare_json_kind_of(place->value) == TARE_JSON_ARRAY;
    size_t count = is_array ? tare_json_length(place->value) : 1;

    *out = calloc(count + 1, sizeof **out);
    if (!*out)
        return tare_fail_memory();
    for (size_t i = 0; i < count; i++) {
        tare_place item = is_array ? tare_place_item(place, i) : *place;
        TARE_TRY(read_text(&(*out)[i], &item));
    }
    return TARE_OK;
}

static tare_status read_suites(tare_ci_config *self, const tare_place *place, bool prints_results)
{
    const char **lines;
    tare_status status = read_texts(&lines, place);

    for (size_t i = 0; status == TARE_OK && lines[i]; i++) {
        if (self->suite_count == MOST_SUITES)
            status = tare_place_error(
                place, tare_fail(TARE_ERR_FORMAT, "there are over %d suites", MOST_SUITES));
        else
            self->suites[self->suite_count++] =
                (tare_suite){sizeof(tare_suite), lines[i], .prints_results = prints_results};
    }
    free(lines);
    return status;
}

static tare_status read_seconds(double *out, const tare_place *place)
{
    const char *text;

    if (tare_json_kind_of(place->value) == TARE_JSON_NUMBER) {
        *out = tare_json_as_number(place->value);
    } else {
        TARE_TRY(read_text(&text, place));
        TARE_TRY(tare_place_error(place, tare_parse_seconds(out, text)));
    }
    return *out > 0 && isfinite(*out) ? TARE_OK : tare_place_refuse(place, "it must be above zero");
}

static tare_status read_member(tare_ci_config *self, const tare_place *place)
{
    static const char *const others[] = {"threshold", "limits", "aliases", "metric_defs", "why"};
    const char *key = place->key;

    if (strcmp(key, "build") == 0)
        return read_text(&self->build, place);
    if (strcmp(key, "base") == 0)
        return read_text(&self->base, place);
    if (strcmp(key, "suites") == 0 || strcmp(key, "results") == 0)
        return read_suites(self, place, strcmp(key, "results") == 0);
    if (strcmp(key, "overlay") == 0)
        return read_texts(&self->overlays, place);
    if (strcmp(key, "link") == 0)
        return read_texts(&self->links, place);
    if (strcmp(key, "max_time") == 0)
        return read_seconds(&self->max_time_s, place);
    if (strcmp(key, "timeout") == 0)
        return read_seconds(&self->timeout_s, place);
    if (strcmp(key, "strict") == 0 || strcmp(key, "explain") == 0) {
        *(*key == 's' ? &self->strict : &self->explain) = tare_json_is_true(self->document, key);
        return tare_place_expect(place, TARE_JSON_BOOLEAN);
    }
    for (size_t i = 0; i < TARE_COUNT_OF(others); i++) {
        if (strcmp(key, others[i]) == 0)
            return TARE_OK;
    }
    return tare_place_refuse(
        place, "the keys are build, suites, results, overlay, link, base, max_time, "
               "timeout, strict, explain, threshold, limits, aliases, metric_defs and why");
}

static tare_status read_members(tare_ci_config *self)
{
    tare_place top = {.value = self->document};

    for (tare_json_member each = tare_json_first(top.value); each.key; each = tare_json_next(each))
        TARE_TRY(
            read_member(self, &(tare_place){.value = each.value, .parent = &top, .key = each.key}));
    return self->suite_count > 0
               ? TARE_OK
               : tare_fail(TARE_ERR_FORMAT,
                           "it names nothing to run, as in \"suites\": [\"./bench\"]");
}

tare_status tare_ci_config_load(tare_ci_config *self, const char *path)
{
    TARE_TRY(tare_config_load_document(&self->rules, &self->document, path));

    self->suites = calloc(MOST_SUITES, sizeof *self->suites);
    tare_status status = self->suites ? read_members(self) : tare_fail_memory();
    return status == TARE_OK ? TARE_OK : tare_fail(status, "%s: %s", path, tare_last_error());
}

void tare_ci_config_clear(tare_ci_config *self)
{
    tare_json_free(self->document);
    tare_rules_free(self->rules);
    free(self->suites);
    free(self->overlays);
    free(self->links);
}
