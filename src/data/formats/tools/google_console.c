/* What Google Benchmark prints by default: "NAME  12.3 ns  12.3 ns  5000  COUNTER=1.5k  LABEL". */
#include <string.h>

#include "core/base/number.h"
#include "data/formats/format.h"
#include "data/formats/text.h"

typedef struct console_row {
    tare_buffer line; /* cut into the row's texts */
    tare_google_row row;
    double real_time, cpu_time;
    char *counters;
} console_row;

typedef struct console_reader {
    tare_run_builder builder;
    tare_google_reader google;
    console_row rows[2];
    const char *titles; /* of the counters, if they are in columns */
    char unit[8];       /* early versions have it in the header */
    tare_buffer key;
} console_reader;

static const char *next_word(const char *word)
{
    word += strcspn(word, " \t\n");
    return word + strspn(word, " \t");
}

static bool is_header(const char *line)
{
    static const char *const words[] = {"Benchmark ", "Time", "CPU", "Iterations"};

    line += strspn(line, " ");
    for (size_t i = 0; i < TARE_COUNT_OF(words); i++, line = next_word(line)) {
        if (!tare_starts_with(line, words[i]))
            return false;
    }
    return true;
}

static const char *find_header(const char *line)
{
    while (*line && !is_header(line))
        line = tare_next_line(line);
    return line;
}

bool tare_is_google_console(const char *text)
{
    return *find_header(text);
}

/* A number and, unless the header gave it, a unit. A coefficient of variation is in percent. */
static bool take_time(double *out, const char **unit, char **at)
{
    char *end;
    if (!tare_is_digit(**at))
        return false;

    *out = tare_read_double(*at, &end);
    *at = end + strspn(end, " ");
    static const char *const units[] = {"ns", "us", "ms", "s", "%"};
    for (size_t i = 0; i < TARE_COUNT_OF(units); i++) {
        if (tare_starts_with(*at, units[i]) && (*at)[strlen(units[i])] == ' ') {
            *unit = units[i];
            *at = (char *)next_word(*at);
            break;
        }
    }
    return *end == ' ' && **unit;
}

static bool take_result(console_row *out, char *at, const char *unit)
{
    char *end;

    out->row.time_unit = unit;
    if (!take_time(&out->real_time, &out->row.time_unit, &at) ||
        !take_time(&out->cpu_time, &out->row.time_unit, &at) || !tare_is_digit(*at))
        return false;
    out->row.iterations = tare_read_double(at, &end);
    out->counters = end;
    return !*end || *end == ' ';
}

static bool take_outcome(tare_google_row *out, char *at)
{
    bool failed = tare_starts_with(at, "ERROR OCCURRED: '");
    if (!failed && !tare_starts_with(at, "SKIPPED: '"))
        return false;

    char *message = strchr(at, '\'') + 1, *end = strrchr(message, '\'');
    if (end)
        *end = '\0';
    out->outcome = failed ? TARE_OUTCOME_FAILED : TARE_OUTCOME_SKIPPED;
    out->message = message;
    return true;
}

/* A name may hold spaces, so it ends where a result begins. Any other line leaves it NULL. */
static tare_status split_row(console_row *out, const char *line, const char *unit)
{
    out->row = (tare_google_row){0};
    out->counters = NULL;
    tare_buffer_rewind(&out->line);
    tare_buffer_add_bytes(&out->line, line + strspn(line, " "),
                          strcspn(line + strspn(line, " "), "\n"));
    if (out->line.failed)
        return tare_fail_memory();

    for (char *word = out->line.text, *next; *(next = (char *)next_word(word)); word = next) {
        if (take_outcome(&out->row, next) || take_result(out, next, unit)) {
            word[strcspn(word, " \t")] = '\0';
            out->row.name = out->line.text;
            break;
        }
    }
    return TARE_OK;
}

/* "1.5k/s", "980u" or "12.5%". Bytes are in powers of 1024, even where no "i" says so. */
static double read_counter(const char *text, bool is_bytes)
{
    static const char prefixes[] = "afpnum kMGTPE";
    char *end;
    double value = tare_read_double(text, &end);
    const char *prefix = *end && *end != ' ' ? strchr(prefixes, *end == 'K' ? 'k' : *end) : NULL;

    if (end == text)
        return NAN;
    if (!prefix)
        return *end == '%' ? value / 100 : value;
    return value *
           pow(is_bytes || end[1] == 'i' ? 1024 : 1000, (double)(prefix - strchr(prefixes, ' ')));
}

static tare_status add_counter(console_reader *self, const char *name, size_t length,
                               const char *text)
{
    tare_buffer_rewind(&self->key);
    tare_buffer_add_bytes(&self->key, name, length);
    if (self->key.failed)
        return tare_fail_memory();

    double value = read_counter(text, strcmp(self->key.text, "bytes_per_second") == 0);
    return isnan(value) || !tare_google_wants(&self->google, self->key.text)
               ? TARE_OK
               : tare_google_add(&self->google, self->key.text, value);
}

static tare_status read_counters(console_reader *self, const char *word)
{
    static const char bytes[] = "bytes_per_second", items[] = "items_per_second";
    const char *title = self->titles;

    for (word += strspn(word, " "); *word; word = next_word(word)) {
        size_t length = strcspn(word, " "), key = strcspn(word, " =");
        if (key < length) {
            TARE_TRY(add_counter(self, word, key, word + key + 1));
        } else if (length > 3 && tare_starts_with(word + length - 3, "B/s")) {
            TARE_TRY(add_counter(self, bytes, strlen(bytes), word));
        } else if (tare_starts_with(next_word(word), "items/s")) {
            TARE_TRY(add_counter(self, items, strlen(items), word));
        } else if (*title && *title != '\n') {
            TARE_TRY(add_counter(self, title, strcspn(title, " \n"), word));
            title = next_word(title);
        }
    }
    return TARE_OK;
}

static tare_status read_row(console_reader *self, console_row *row, const char *next_name)
{
    if (!row->row.name)
        return TARE_OK;

    row->row.next_name = next_name;
    TARE_TRY(tare_google_begin_row(&self->google, &row->row));
    if (!tare_google_wants(&self->google, "real_time"))
        return TARE_OK;
    TARE_TRY(tare_google_add(&self->google, "real_time", row->real_time));
    TARE_TRY(tare_google_add(&self->google, "cpu_time", row->cpu_time));
    return read_counters(self, row->counters);
}

static void begin_table(console_reader *self, const char *header)
{
    const char *time = next_word(header + strspn(header, " ")), *unit = time + strlen("Time");

    tare_format(self->unit, sizeof self->unit, "%.*s",
                *unit == '(' ? (int)strcspn(unit + 1, ") ") : 0, unit + 1);
    self->titles = next_word(next_word(next_word(time)));
    self->titles = tare_starts_with(self->titles, "UserCounters...") ? "" : self->titles;
}

/* Each row waits for the next, whose name may show it to be a mean. */
static tare_status read_lines(console_reader *self, const char *line)
{
    console_row *held = &self->rows[0], *row = &self->rows[1];
    const char *program = NULL;
    bool is_same_program = true;

    for (; *line; line = tare_next_line(line)) {
        size_t length = strcspn(line, "\n");
        if (tare_starts_with(line, "Running ")) {
            is_same_program = !program || strncmp(program, line, length + 1) == 0;
            program = line;
        } else if (is_header(line)) {
            TARE_TRY(read_row(self, held, NULL));
            held->row.name = NULL;
            self->google.table += is_same_program;
            begin_table(self, line);
        } else if (self->titles) {
            TARE_TRY(split_row(row, line, self->unit));
            if (!row->row.name)
                continue;
            tare_digest_add(&self->builder.digest, line, length);
            TARE_TRY(read_row(self, held, row->row.name));
            held = row;
            row = &self->rows[held == self->rows];
        }
    }
    return read_row(self, held, NULL);
}

static tare_status read_all(console_reader *self, tare_source *source)
{
    const char *text = source->text.text;

    TARE_TRY(tare_builder_open(&self->builder, source, tare_google_format.name));
    TARE_TRY(tare_google_read_context(&self->builder, text, find_header(text)));
    TARE_TRY(read_lines(self, text));
    return tare_builder_deliver(&self->builder);
}

tare_status tare_read_google_console(tare_source *source)
{
    console_reader self = {.google.builder = &self.builder};
    tare_status status = read_all(&self, source);

    tare_builder_close(&self.builder);
    tare_buffer_clear(&self.rows[0].line);
    tare_buffer_clear(&self.rows[1].line);
    tare_buffer_clear(&self.key);
    return status;
}
