/* What `vllm bench serve` saves, and the summary that it prints. */
#include <string.h>

#include "core/base/number.h"
#include "data/formats/format.h"
#include "data/formats/text.h"

static const char banner[] = "= Serving Benchmark Result =";

/* Under the key in JSON, and then the printed label. A setting has no unit. */
static const struct {
    tare_metric_spec spec;
    const char *label;
} fields[] = {{{"output_throughput", "tokens/s", TARE_DIRECTION_HIGHER}, "output_token_throughput"},
              {{"total_token_throughput", "tokens/s", TARE_DIRECTION_HIGHER}, "total_throughput"},
              {{"request_throughput", "requests/s", TARE_DIRECTION_HIGHER}, ""},
              {{"request_goodput", "requests/s", TARE_DIRECTION_HIGHER}, ""},
              {{"duration", "s"}, "benchmark_duration"},
              {{"completed", ""}, "successful_requests"},
              {{"failed", ""}, "failed_requests"},
              {{"total_input_tokens", ""}, ""},
              {{"total_output_tokens", ""}, "total_generated_tokens"},
              {{"backend"}, ""},
              {{"label"}, ""},
              {{"num_prompts"}, ""},
              {{"request_rate"}, "request_rate_configured|traffic_request_rate"},
              {{"burstiness"}, ""},
              {{"max_concurrency"}, "maximum_request_concurrency|max_request_concurrency"}};

static bool recognise(const tare_json *head, const tare_json *first_row)
{
    (void)first_row;
    return tare_json_get(head, "request_throughput") && tare_json_get(head, "completed");
}

/* "20260301-101500" */
static tare_timestamp date_of(const tare_json *head)
{
    const char *date = tare_json_get_text(head, "date");
    tare_timestamp stamp = {""};

    if (date && strlen(date) == strlen("20260301-101500"))
        tare_format(stamp.text, sizeof stamp.text, "%.4s-%.2s-%.2sT%.2s:%.2s:%.2s", date, date + 4,
                    date + 6, date + 9, date + 11, date + 13);
    return stamp;
}

/* --append-result collects a sweep in one file, or else the runs of many days. */
static bool continues(const tare_run *run, const tare_json *head)
{
    tare_timestamp date = date_of(head);

    return !*date.text ||
           strncmp(date.text, tare_run_get_info(run)->timestamp, strlen("2026-03-01")) == 0;
}

/* Older versions have no burstiness, which is the same as 1. */
static tare_status set_tag(tare_map *tags, const tare_json *head, const char *key)
{
    double number = tare_json_get_number(head, key);

    if (isnan(number))
        return tare_copy_member(tags, key, head, key);
    if (number == 1 && strcmp(key, "burstiness") == 0)
        return TARE_OK;
    return tare_map_set(tags, key, isinf(number) ? "inf" : tare_format_exactly(number).text);
}

/* "mean_ttft_ms" with "std_ttft_ms" becomes ttft, and "p99_ttft_ms" p99_ttft. */
static tare_status read_latency(tare_run_builder *builder, tare_entry *entry, const tare_json *head,
                                const char *key)
{
    bool is_mean = tare_starts_with(key, "mean_");
    const char *rest = is_mean ? key + strlen("mean_") : key;
    tare_metric summary = TARE_METRIC_INIT;
    char name[100];

    tare_format(name, sizeof name, "std_%s", rest);
    summary.value = tare_json_get_number(head, key);
    summary.stddev = is_mean ? tare_json_get_number(head, name) : NAN;
    tare_format(name, sizeof name, "%.*s", (int)strlen(rest) - 3, rest);
    return tare_builder_summary(builder, entry,
                                (tare_metric_spec){name, "ms", TARE_DIRECTION_LOWER}, &summary);
}

static tare_status read_results(tare_run_builder *builder, tare_entry *entry, const tare_json *head)
{
    double completed = tare_json_get_number(head, "completed");
    double failed = fmax(tare_json_get_number(head, "failed"),
                         tare_json_get_number(head, "num_prompts") - completed);
    char warning[120];

    if (completed == 0)
        return tare_entry_end(entry, TARE_OUTCOME_FAILED, "no request succeeded");
    for (size_t i = 0; i < TARE_COUNT_OF(fields); i++) {
        if (fields[i].spec.unit && tare_json_get(head, fields[i].spec.name))
            TARE_TRY(tare_builder_value(builder, entry, fields[i].spec,
                                        tare_json_get_number(head, fields[i].spec.name)));
    }
    for (tare_json_member at = tare_json_first(head); at.key; at = tare_json_next(at)) {
        if (tare_ends_with(at.key, "_ms") && !tare_starts_with(at.key, "std_") &&
            !isnan(tare_json_to_number(at.value)))
            TARE_TRY(read_latency(builder, entry, head, at.key));
    }
    tare_format(warning, sizeof warning,
                "%.0f of its requests failed, and the figures leave them out.", failed);
    return failed > 0 ? tare_point_add_warning(entry->point, warning) : TARE_OK;
}

static tare_status read_head(tare_json_import *import, const tare_place *head)
{
    const char *model = tare_json_get_text(head->value, "model_id");
    tare_run_builder *builder = &import->builder;
    tare_entry *entry;

    if (tare_run_point_count(builder->run) == 0)
        TARE_TRY(tare_builder_describe(builder, date_of(head->value).text, NULL, NULL));
    for (size_t i = 0; i < TARE_COUNT_OF(fields); i++)
        TARE_TRY(fields[i].spec.unit ? TARE_OK
                                     : set_tag(&builder->tags, head->value, fields[i].spec.name));
    TARE_TRY(tare_builder_new_entry(&entry, builder, model ? model : "serving", "benchmark"));
    return read_results(builder, entry, head->value);
}

static bool recognise_text(const char *text)
{
    return strstr(text, banner);
}

/* "Mean TTFT (ms):  54.84" */
static void add_as_member(tare_json_writer *json, const char *line)
{
    size_t length = strcspn(line, ":\n"), words = strcspn(line, "(:\n");
    char key[100], *end = NULL;
    double value = line[length] == ':' ? tare_read_double(line + length + 1, &end) : 0;
    if (line[length] != ':' || end == line + length + 1 || end > strchrnul(line, '\n') ||
        words == 0)
        return;

    tare_format(key, sizeof key, "%.*s%s", (int)words - (line[words - 1] == ' '), line,
                tare_starts_with(line + words, "(ms)") ? "_ms" : "");
    for (char *at = key; *at; at++)
        *at = (char)(*at == ' ' ? '_' : tare_lower(*at));
    const char *name = key;
    for (size_t i = 0; i < TARE_COUNT_OF(fields); i++)
        name = tare_is_one_of(key, fields[i].label) ? fields[i].spec.name : name;
    if (line[words] != '(' || !tare_starts_with(line + words, "(retokenized"))
        tare_json_put_number(json, name, value);
}

static tare_status read_translation(tare_source *source)
{
    return tare_read_json(source, 0);
}

/* A summary that lacks its closing rule stays open, and so reads as truncated. */
static tare_status read_text(tare_source *source)
{
    tare_json_writer json = {0};
    const char *line = source->text.text;

    tare_json_open(&json, '[');
    while ((line = strstr(line, banner))) {
        tare_json_open(&json, '{');
        for (line = tare_next_line(line); *line && line[strspn(line, " ")] != '=';
             line = tare_next_line(line))
            add_as_member(&json, line + strspn(line, " "));
        if (!*line)
            return tare_source_read_as(source, &json.out, read_translation);
        tare_json_close(&json, '}');
    }
    tare_json_close(&json, ']');
    return tare_source_read_as(source, &json.out, read_translation);
}

const tare_file_format tare_vllm_format = {.name = "vllm",
                                           .recognise = recognise,
                                           .read_head = read_head,
                                           .continues = continues,
                                           .recognise_text = recognise_text,
                                           .read_text = read_text};
