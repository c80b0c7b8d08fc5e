#include "measure/runner/command_metrics.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "analyze/gate/limits.h"
#include "core/base/file.h"
#include "core/base/number.h"
#include "core/base/options.h"
#include "core/base/seconds.h"
#include "measure/runner/metric_pattern.h"

enum {
    MOST_METRICS = 64,
    SEARCHED_BYTES = 16 << 20, /* at the end of the output or the file */
    TAIL_BYTES = 600
};

/* Smaller peaks are mostly pages of the loader and the C library, which vary from run to run. */
static const double least_judged_peak_bytes = 4 << 20;
/* The longest tick of the clock that file systems stamp files with. */
static const double file_clock_tick_s = 0.01;

static bool is_among(const char *name, const char *const *names)
{
    while (*names && strcmp(name, *names) != 0)
        names++;
    return *names != NULL;
}

static tare_status check_metric(tare_command_metric *asked, const tare_subject *subject)
{
    static const char *const gated[] = {"cpu_time", "peak_rss_bytes", NULL};
    static const char *const others[] = {"time", "user_time", "system_time", "shell_time", NULL};
    const char *name = asked->name;

    if (!name || !*name)
        return tare_fail(TARE_ERR_ARGUMENT, "a metric needs a name");
    if (tare_subject_has_metric(subject, name))
        return tare_fail(TARE_ERR_ARGUMENT, "the metric '%.100s' is given twice", name);
    if (!(asked->fail_above >= 0 && isfinite(asked->fail_above)))
        return tare_fail(TARE_ERR_ARGUMENT,
                         "the threshold of '%.100s' is %g: it must be finite and not negative",
                         name, asked->fail_above);
    if (!asked->pattern) {
        asked->direction = TARE_DIRECTION_LOWER;
        return is_among(name, gated)
                   ? TARE_OK
                   : tare_fail(TARE_ERR_ARGUMENT,
                               "the metric '%.100s' has no pattern. Without one, there are time, "
                               "cpu_time and peak_rss_bytes",
                               name);
    }
    if (is_among(name, gated) || is_among(name, others))
        return tare_fail(TARE_ERR_ARGUMENT, "tare measures '%s' itself: choose another name", name);
    if (asked->direction != TARE_DIRECTION_LOWER && asked->direction != TARE_DIRECTION_HIGHER)
        return tare_fail(TARE_ERR_ARGUMENT, "say whether higher or lower is better for '%.100s'",
                         name);
    return TARE_OK;
}

static tare_status add_reported(tare_command_metrics *self, tare_subject_metric *metric)
{
    tare_reported_metric *reported = &self->reported[self->reported_count];
    TARE_TRY(tare_metric_pattern_compile(&reported->pattern, metric->asked.pattern));

    reported->metric = metric;
    self->reported_count++;
    if (metric->asked.file || self->capture)
        return TARE_OK;
    /* Unlike a pipe, a file never makes the command wait for us. */
    self->capture = tmpfile();
    if (!self->capture)
        return tare_fail(TARE_ERR_SYSTEM, "cannot make a file for a command's output: %s",
                         strerror(errno));
    fcntl(fileno(self->capture), F_SETFD, FD_CLOEXEC);
    fcntl(fileno(self->capture), F_SETFL, O_APPEND);
    return TARE_OK;
}

tare_status tare_command_metrics_open(tare_command_metrics *self, tare_subject *subject,
                                      const char *directory)
{
    const tare_measure_options *options = &subject->session->options;
    if (options->metric_count > MOST_METRICS)
        return tare_fail(TARE_ERR_ARGUMENT, "%zu metrics are too many: the most is %d",
                         options->metric_count, MOST_METRICS);
    TARE_REQUIRE(options->metrics || options->metric_count == 0);

    *self = (tare_command_metrics){subject, directory ? directory : ".",
                                   calloc(options->metric_count + 1, sizeof *self->reported)};
    subject->metrics = calloc(options->metric_count + 2, sizeof *subject->metrics);
    if (!self->reported || !subject->metrics)
        return tare_fail_memory();
    for (size_t i = 0; i < options->metric_count; i++) {
        tare_subject_metric *metric = &subject->metrics[i];
        TARE_TRY(tare_options_copy(&metric->asked, sizeof metric->asked,
                                   tare_options_at(options->metrics, i)));
        TARE_TRY(check_metric(&metric->asked, subject));
        subject->metric_count++;
        if (metric->asked.pattern)
            TARE_TRY(add_reported(self, metric));
    }
    if (tare_limits_ask_for(options->rules, "cpu_time") &&
        !tare_subject_has_metric(subject, "cpu_time"))
        subject->metrics[subject->metric_count++] =
            (tare_subject_metric){{.name = "cpu_time", .direction = TARE_DIRECTION_LOWER}};
    if (!tare_subject_has_metric(subject, "peak_rss_bytes"))
        subject->metrics[subject->metric_count++] =
            (tare_subject_metric){{.name = "peak_rss_bytes", .direction = TARE_DIRECTION_LOWER},
                                  .least_judged = least_judged_peak_bytes};
    return TARE_OK;
}

void tare_command_metrics_close(tare_command_metrics *self)
{
    for (size_t i = 0; i < self->reported_count; i++) {
        regfree(&self->reported[i].pattern);
        free(self->reported[i].values.values);
    }
    free(self->reported);
    if (self->subject)
        free(self->subject->metrics);
    if (self->capture)
        fclose(self->capture);
}

tare_status tare_command_metrics_prepare(tare_command_metrics *self)
{
    for (size_t i = 0; i < self->reported_count; i++) {
        const char *name = self->reported[i].metric->asked.file;
        struct stat *before = &self->reported[i].file_before;
        if (!name || stat(tare_join(self->directory, name).text, before) != 0)
            *before = (struct stat){0};
        /* So that a run which writes it again always changes its stamp. */
        if (fabs(tare_seconds(CLOCK_REALTIME) - tare_changed_at_s(before)) < file_clock_tick_s)
            tare_sleep(file_clock_tick_s);
    }
    if (self->capture && ftruncate(fileno(self->capture), 0) != 0)
        return tare_fail(TARE_ERR_SYSTEM, "cannot empty the file for a command's output: %s",
                         strerror(errno));
    return TARE_OK;
}

/* Returns the length, or -1. `out` gets a zero at the end. */
static ssize_t read_end(char *out, size_t size, int file)
{
    off_t skipped = lseek(file, 0, SEEK_END) - (off_t)size + 1;
    ssize_t length = pread(file, out, size - 1, skipped > 0 ? skipped : 0);

    out[length > 0 ? length : 0] = '\0';
    return length;
}

static void read_tail(char *out, size_t size, int file)
{
    for (ssize_t length = read_end(out, size, file);
         length > 0 && strchr(" \r\n", out[length - 1]);)
        out[--length] = '\0';
}

static tare_status search(tare_reported_metric *reported, int file, const char *place)
{
    const tare_command_metric *asked = &reported->metric->asked;
    size_t size = 1 + (size_t)fmin(fmax(0, (double)lseek(file, 0, SEEK_END)), SEARCHED_BYTES);
    char *text = malloc(size), tail[TAIL_BYTES];
    if (!text)
        return tare_fail_memory();

    ssize_t length = read_end(text, size, file);
    tare_status status = length < 0
                             ? tare_fail(TARE_ERR_WORKLOAD, "%s", strerror(errno))
                             : tare_metric_pattern_find(&reported->metric->latest,
                                                        &reported->pattern, text, (size_t)length);
    free(text);
    if (status == TARE_OK && isnan(reported->metric->latest)) {
        read_tail(tail, sizeof tail, file);
        status = tare_fail(TARE_ERR_WORKLOAD, "no line matches '%.200s'. It %s%s", asked->pattern,
                           *tail ? "ends with:\n" : "is empty", tail);
    }
    if (status == TARE_OK)
        return TARE_OK;
    return tare_fail(status, "cannot read %.100s from %.200s: %s", asked->name, place,
                     tare_last_error());
}

static tare_status search_file(const tare_command_metrics *self, tare_reported_metric *reported)
{
    const char *name = reported->metric->asked.file;
    struct stat now;
    int file = open(tare_join(self->directory, name).text, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return tare_fail(TARE_ERR_WORKLOAD, "%.200s: cannot read %.100s from it: %s", name,
                         reported->metric->asked.name, strerror(errno));

    bool is_stale = fstat(file, &now) == 0 && now.st_ino == reported->file_before.st_ino &&
                    tare_changed_at_s(&now) == tare_changed_at_s(&reported->file_before);
    tare_status status =
        is_stale
            ? tare_fail(TARE_ERR_WORKLOAD,
                        "%.200s: '%.200s' did not write it, so its %.100s is from an earlier run",
                        name, tare_subject_name(self->subject), reported->metric->asked.name)
            : search(reported, file, name);
    close(file);
    return status;
}

static tare_status search_output(const tare_command_metrics *self, tare_reported_metric *reported)
{
    char place[240];

    tare_format(place, sizeof place, "the output of '%.180s'", tare_subject_name(self->subject));
    return search(reported, fileno(self->capture), place);
}

tare_status tare_command_metrics_read(tare_command_metrics *self, tare_metric_use use)
{
    for (size_t i = 0; i < self->subject->metric_count; i++)
        self->subject->metrics[i].latest = NAN;
    for (size_t i = 0; use != TARE_METRICS_SKIP && i < self->reported_count; i++) {
        tare_reported_metric *reported = &self->reported[i];
        TARE_TRY(reported->metric->asked.file ? search_file(self, reported)
                                              : search_output(self, reported));
        if (use == TARE_METRICS_KEEP)
            TARE_TRY(tare_doubles_push(&reported->values, reported->metric->latest));
    }
    return TARE_OK;
}

void tare_command_metrics_measure(tare_command_metrics *self, double cpu_s, double peak_rss_bytes)
{
    for (size_t i = 0; i < self->subject->metric_count; i++) {
        tare_subject_metric *metric = &self->subject->metrics[i];
        double value = strcmp(metric->asked.name, "cpu_time") == 0 ? cpu_s : peak_rss_bytes;
        if (!metric->asked.pattern)
            metric->latest = value > 0 ? value : NAN;
    }
}

void tare_command_metrics_echo(const tare_command_metrics *self, int descriptor)
{
    char chunk[65536];
    ssize_t length;

    for (off_t at = 0; (length = pread(fileno(self->capture), chunk, sizeof chunk, at)) > 0 &&
                       tare_write_all(descriptor, chunk, (size_t)length);)
        at += length;
}

void tare_command_metrics_tail(char *out, size_t size, const tare_command_metrics *self)
{
    read_tail(out, size, fileno(self->capture));
}

tare_status tare_command_metrics_describe(const tare_command_metrics *self)
{
    for (size_t i = 0; i < self->reported_count; i++) {
        const tare_command_metric *asked = &self->reported[i].metric->asked;
        const tare_doubles *values = &self->reported[i].values;
        tare_metric_def def = {sizeof def, asked->name, "", asked->direction,
                               TARE_PRIORITY_PRIMARY};
        TARE_TRY(tare_run_define_metric(self->subject->session->run, &def));
        if (values->count > 0)
            TARE_TRY(tare_point_set_samples(self->subject->point, asked->name, values->values,
                                            values->count));
    }
    return TARE_OK;
}
