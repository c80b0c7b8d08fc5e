/* Reading results: tare's own, those of other benchmark tools, and plain tables. A format is
 * recognised by content, never by the file's name. See docs/data/importing.md. */
#ifndef TARE_READ_H
#define TARE_READ_H

#include <tare/history.h>

TARE_BEGIN_DECLS

/* Settles what a file leaves open. Only `format` applies to more than plain tables. */
typedef struct tare_read_options {
    size_t size;
    const char *format; /* a tare_format_name_at; recognised by default */
    char decimal_mark;  /* '.' or ','; by default what the table's numbers show */
    /* Each replaces the table's heading of the same name, as in "latency (ms, lower)". */
    const char *const *columns;
    size_t column_count;
} tare_read_options;
#define TARE_READ_OPTIONS_INIT                      \
    {                                               \
        sizeof(tare_read_options), NULL, 0, NULL, 0 \
    }

/* The formats that can be read: "tare", "hyperfine", "csv", … NULL past the last. */
TARE_API const char *tare_format_name_at(size_t index);

/* Reads a file that holds one Run. If its format has no id, the Run's comes from the content, and
 * if it has no date, the timestamp is the file's. A truncated file gives a Run with a warning. */
TARE_API tare_status tare_run_load(tare_run **out, const char *path);
TARE_API tare_status tare_run_load_with(tare_run **out, const char *path,
                                        const tare_read_options *options);

/* The same for a file's bytes. `source` names them in error messages, and may be NULL. */
TARE_API tare_status tare_run_parse(tare_run **out, const char *bytes, size_t length,
                                    const char *source, const tare_read_options *options);

/* Valid during the callback that receives it. Exactly one of `run` and `error` is set. */
typedef struct tare_found_run {
    const tare_run *run;
    const char *error; /* names a folder's file that could not be read, and why */
    const char *path;
    bool is_baseline; /* of a calibrax store */
} tare_found_run;

/* Anything but TARE_OK stops the reading, which then returns it. */
typedef tare_status tare_run_callback(void *context, const tare_found_run *found);

/* Each Run of a file, in the file's order, or of a folder, in the order of its files' names. The
 * folder is a calibrax store, or simply holds result files; a bad one does not stop the rest. */
TARE_API tare_status tare_runs_load(const char *path, const tare_read_options *options,
                                    tare_run_callback *callback, void *context);

/* A table with a row for each point in time gives a trend for each column of numbers. Any other
 * file or folder gives the trends of its Runs, oldest first. */
TARE_API tare_status tare_history_load(tare_history **out, const char *path);
/* `warnings`, which may be NULL, gets a line for each warning about the files, or "". Release it
 * with tare_free. */
TARE_API tare_status tare_history_load_with(tare_history **out, char **warnings, const char *path,
                                            const tare_read_options *options);

/* Pools Runs as repetitions of the same benchmarks. Each sample's block is the index of its Run,
 * whose id is in the metadata under "merged_from". A metric without samples counts as one. */
TARE_API tare_status tare_run_merge(tare_run **out, const tare_run *const *runs, size_t count);

TARE_END_DECLS

#endif
