/* A file being read, and where its Runs go. */
#ifndef TARE_DATA_FORMATS_SOURCE_H
#define TARE_DATA_FORMATS_SOURCE_H

#include <tare/read.h>

#include "core/base/buffer.h"
#include "core/model/timestamp.h"

/* May take the Run, by leaving NULL in its place. */
typedef tare_status tare_run_sink(void *context, tare_run **run);

typedef struct tare_source {
    const char *name;
    bool is_file;                     /* so that `name` is its path */
    bool is_history;                  /* its Runs are wanted as points in time */
    tare_buffer text;                 /* decoded */
    size_t side_bytes;                /* read from the files that it names */
    size_t open_points, open_metrics; /* in its builders, all together */
    size_t name_bytes;                /* of the identities and metric names of all its rows */
    tare_timestamp modified;
    tare_read_options options;
    tare_run_sink *sink;
    void *context;
    bool sink_failed;
} tare_source;

/* Close it even after a failure. */
tare_status tare_source_open(tare_source *source, const char *path,
                             const tare_read_options *options);
void tare_source_close(tare_source *source);

/* Recognises the format, and gives each Run to the sink. */
tare_status tare_source_read(tare_source *source, tare_run_sink *sink, void *context);
/* Reads a translation of the source, which it takes, in its place. */
tare_status tare_source_read_as(tare_source *source, tare_buffer *text,
                                tare_status (*read)(tare_source *source));
/* Whether it is in no format but that of a plain table. */
bool tare_source_is_table(const tare_source *source);
/* Puts the source's name before the message of a failure. */
tare_status tare_source_locate_error(const tare_source *source, tare_status status);
/* The same for a line. */
tare_status tare_source_locate_line(const tare_source *source, size_t line, tare_status status);

/* `start` is where the JSON begins. */
tare_status tare_read_json(tare_source *source, size_t start);
bool tare_begins_json(const char *text);

/* Sets the message to `problem` and the names of the formats. Returns `status`. */
tare_status tare_fail_on_format(tare_status status, const char *problem);
#define TARE_UNKNOWN_FORMAT \
    "not a format that tare reads, nor a table of numbers under a header. The formats are:"
#define TARE_TRUNCATED \
    "The file is truncated. Its complete rows were read, but later benchmarks are missing."

#endif
