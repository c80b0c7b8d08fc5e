/* Opening a file and recognising its format. */
#include "data/formats/source.h"

#include <string.h>
#include <sys/stat.h>

#include "core/base/file.h"
#include "core/base/options.h"
#include "data/formats/date.h"
#include "data/formats/format.h"
#include "data/formats/gzip.h"
#include "data/formats/text.h"

enum {
    LONGEST_PREAMBLE = 200 /* lines */
};

static tare_status accept_options(tare_read_options *chosen, const tare_read_options *given)
{
    *chosen = (tare_read_options)TARE_READ_OPTIONS_INIT;
    TARE_TRY(tare_options_copy(chosen, sizeof *chosen, given));
    if (!strchr(".,", chosen->decimal_mark))
        return tare_fail(TARE_ERR_ARGUMENT, "the decimal mark must be '.' or ','");
    for (size_t i = 0; i < chosen->column_count; i++)
        TARE_REQUIRE(chosen->columns && chosen->columns[i]);

    for (size_t i = 0; tare_formats[i]; i++) {
        if (!chosen->format || strcmp(chosen->format, tare_formats[i]->name) == 0)
            return TARE_OK;
    }
    tare_set_error("the format '%.60s' is not one of", chosen->format);
    return tare_fail_on_format(TARE_ERR_ARGUMENT, tare_last_error());
}

tare_status tare_source_locate_error(const tare_source *source, tare_status status)
{
    if (status == TARE_OK || source->sink_failed)
        return status;
    /* What the model refuses as an argument came from the file. */
    return tare_fail(status == TARE_ERR_ARGUMENT ? TARE_ERR_FORMAT : status, "%s: %s", source->name,
                     tare_last_error());
}

tare_status tare_source_locate_line(const tare_source *source, size_t line, tare_status status)
{
    if (status == TARE_OK || status == TARE_ERR_MEMORY || status == TARE_ERR_INTERRUPTED ||
        source->sink_failed)
        return status;
    return tare_fail(TARE_ERR_FORMAT, "line %zu: %s", line, tare_last_error());
}

/* A web page keeps a table's columns in line with no-break spaces. One inside a word, or between
 * the thousands of a number, stays. */
static void unpad(tare_buffer *text)
{
    static const char no_break[] = "\u00a0";
    char *to = text->text;

    for (const char *from = text->text, *end = from + text->length; from < end;) {
        bool pads = tare_starts_with(from, no_break) &&
                    (to == text->text || strchr(" |\n", to[-1]) || strchr(" |\n", from[2]) ||
                     tare_starts_with(from + 2, no_break));
        *to++ = (char)(pads ? ' ' : *from);
        from += pads ? 2 : 1;
    }
    text->length = (size_t)(to - text->text);
    *to = '\0';
}

static tare_status decode(tare_buffer *text)
{
    TARE_TRY(tare_gunzip(text, TARE_JSON_MOST_BYTES));
    TARE_TRY(tare_text_decode(text));
    if (strstr(text->text, "\u00a0") && !tare_begins_json(text->text + strspn(text->text, " \t\n")))
        unpad(text);
    return TARE_OK;
}

tare_status tare_source_open(tare_source *source, const char *path,
                             const tare_read_options *options)
{
    struct stat facts;

    *source = (tare_source){.name = path, .is_file = true, .modified = tare_timestamp_now()};
    TARE_TRY(accept_options(&source->options, options));
    TARE_TRY(tare_file_read(&source->text, path, TARE_JSON_MOST_BYTES));
    if (stat(path, &facts) == 0 && S_ISREG(facts.st_mode) && facts.st_mtime >= 0)
        source->modified = tare_date_of_seconds((double)facts.st_mtim.tv_sec +
                                                (double)facts.st_mtim.tv_nsec / 1e9);
    return tare_source_locate_error(source, decode(&source->text));
}

static tare_status open_bytes(tare_source *source, const char *bytes, size_t length,
                              const char *name, const tare_read_options *options)
{
    *source = (tare_source){.name = name ? name : "text", .modified = tare_timestamp_now()};
    TARE_TRY(accept_options(&source->options, options));
    if (length > TARE_JSON_MOST_BYTES)
        return tare_fail(TARE_ERR_FORMAT, "%s: larger than the limit of %d MiB", source->name,
                         TARE_JSON_MOST_BYTES >> 20);
    tare_buffer_add_bytes(&source->text, bytes, length);
    if (source->text.failed)
        return tare_fail_memory();
    return tare_source_locate_error(source, decode(&source->text));
}

void tare_source_close(tare_source *source)
{
    tare_buffer_clear(&source->text);
}

/* A log line or a cell may begin with a bracket too, as in "[info]". */
bool tare_begins_json(const char *text)
{
    if (*text != '{' && *text != '[')
        return false;
    return strchr(*text == '{' ? "\"}'" : "{[]", text[1 + strspn(text + 1, " \t\n")]);
}

/* `wanted` is a name, or NULL to go by the text. */
static const tare_file_format *choose_text_format(const char *text, const char *wanted)
{
    for (const tare_file_format *const *each = tare_formats; *each; each++) {
        if (!(*each)->recognise_text || (wanted && strcmp(wanted, (*each)->name) != 0))
            continue;
        if ((wanted && !(*each)->recognise_table) || (*each)->recognise_text(text))
            return *each;
    }
    return &tare_table_format;
}

/* A tool's JSON may follow what it logged. NULL if there is none. */
static const char *find_json(const tare_source *source)
{
    const char *text = source->text.text, *line = text + strspn(text, " \t\n");
    const char *format = source->options.format;

    if (format && strcmp(format, "csv") == 0)
        return NULL;
    if (tare_begins_json(line))
        return line;
    if (choose_text_format(text, NULL) != &tare_table_format)
        return NULL;
    for (size_t i = 0; i < LONGEST_PREAMBLE && *line; i++, line = tare_next_line(line)) {
        if (tare_begins_json(line) && (line[1] == '\n' || line[1] == '"' || line[1] == '{'))
            return line;
    }
    return NULL;
}

static bool is_markup(const char *text)
{
    text += strspn(text, " \t\n");
    return tare_starts_with(text, "<?xml") ||
           strncasecmp(text, "<!doctype", strlen("<!doctype")) == 0 ||
           tare_starts_with(text, "<html");
}

bool tare_source_is_table(const tare_source *source)
{
    return !find_json(source) && !is_markup(source->text.text) &&
           choose_text_format(source->text.text, source->options.format) == &tare_table_format;
}

tare_status tare_source_read(tare_source *source, tare_run_sink *sink, void *context)
{
    const char *json = find_json(source);

    source->sink = sink;
    source->context = context;
    if (!json && is_markup(source->text.text))
        return tare_source_locate_error(
            source,
            tare_fail_on_format(
                TARE_ERR_FORMAT,
                "it is XML or HTML, which is not a format that tare reads. The formats are:"));
    if (json)
        return tare_source_locate_error(source,
                                        tare_read_json(source, (size_t)(json - source->text.text)));
    return tare_source_locate_error(
        source, choose_text_format(source->text.text, source->options.format)->read_text(source));
}

tare_status tare_source_read_as(tare_source *source, tare_buffer *text,
                                tare_status (*read)(tare_source *source))
{
    tare_buffer_add(text, "");
    tare_buffer_clear(&source->text);
    source->text = *text;
    return text->failed ? tare_fail_memory() : read(source);
}

typedef struct only_run {
    tare_run *run;
    size_t count;
} only_run;

static tare_status keep_first(void *context, tare_run **run)
{
    only_run *only = context;

    if (only->count++ == 0) {
        only->run = *run;
        *run = NULL;
    }
    return TARE_OK;
}

/* `status` is that of opening the source, which this closes. */
static tare_status read_only_run(tare_run **out, tare_source *source, tare_status status)
{
    only_run only = {0};

    if (status == TARE_OK)
        status = tare_source_read(source, keep_first, &only);
    if (status == TARE_OK && only.count != 1)
        status = tare_fail(TARE_ERR_FORMAT,
                           "%s: it holds %zu Runs, where one is expected: `tare import` it and "
                           "name one by its id, or see them all with `tare history`",
                           source->name, only.count);
    tare_source_close(source);
    if (status == TARE_OK)
        *out = only.run;
    else
        tare_run_free(only.run);
    return status;
}

tare_status tare_run_load_with(tare_run **out, const char *path, const tare_read_options *options)
{
    tare_source source;
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(path);

    return read_only_run(out, &source, tare_source_open(&source, path, options));
}

tare_status tare_run_load(tare_run **out, const char *path)
{
    return tare_run_load_with(out, path, NULL);
}

tare_status tare_run_parse(tare_run **out, const char *bytes, size_t length, const char *source,
                           const tare_read_options *options)
{
    tare_source opened;
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(bytes);

    return read_only_run(out, &opened, open_bytes(&opened, bytes, length, source, options));
}
