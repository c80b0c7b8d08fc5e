#include "options/metrics.h"

#include <string.h>

#include "arena.h"

typedef struct metric_list {
    tare_command_metric *metrics;
    size_t count;
} metric_list;

/* Adds it if it is new. The library refuses a name that it cannot measure. */
static tare_command_metric *metric_named(metric_list *list, const char *name)
{
    for (size_t i = 0; i < list->count; i++) {
        if (strcmp(list->metrics[i].name, name) == 0)
            return &list->metrics[i];
    }
    list->metrics[list->count] = (tare_command_metric)TARE_COMMAND_METRIC_INIT(name, NULL);
    return &list->metrics[list->count++];
}

static void read_patterns(metric_list *list, const verb *self, const command_settings *settings)
{
    for (size_t i = 0; i < settings->metrics.count; i += 3) {
        const char **words = settings->metrics.words + i;
        bool is_higher = strcmp(words[1], "higher") == 0;
        if (!is_higher && strcmp(words[1], "lower") != 0)
            usage_error(self, "--read-metric %s: say which is better, higher or lower, not '%s'",
                        words[0], words[1]);
        tare_command_metric *metric = &list->metrics[list->count++];
        *metric = (tare_command_metric)TARE_COMMAND_METRIC_INIT(words[0], words[2]);
        metric->direction = is_higher ? TARE_DIRECTION_HIGHER : TARE_DIRECTION_LOWER;
    }
    for (size_t i = 0; i < settings->metric_files.count; i += 2) {
        const char **words = settings->metric_files.words + i;
        tare_command_metric *metric = metric_named(list, words[0]);
        if (!metric->pattern)
            usage_error(self, "--metric-file %s needs a --read-metric of that name", words[0]);
        metric->file = words[1];
    }
}

void plan_metrics(tare_measure_options *options, const verb *self, const command_settings *settings,
                  word_list thresholds, const char *option)
{
    metric_list list = {
        arena_allocate(settings->metrics.count + thresholds.count + 1, sizeof *list.metrics), 0};

    read_patterns(&list, self, settings);
    for (size_t i = 0; i < thresholds.count; i++) {
        const char *text = thresholds.words[i], *sign = strrchr(text, '=');
        const char *name = sign ? arena_printf("%.*s", (int)(sign - text), text) : "time";
        tare_command_metric *metric = strcmp(name, "time") != 0 ? metric_named(&list, name) : NULL;
        *(metric ? &metric->gate : &options->gate) = true;
        if (tare_parse_fraction(metric ? &metric->fail_above : &options->fail_above,
                                sign ? sign + 1 : text) != TARE_OK)
            usage_error(self, "--%s: %s", option, tare_last_error());
    }
    options->metrics = list.metrics;
    options->metric_count = list.count;
}
