/* The rows of Google Benchmark, which its JSON, its CSV and its console output share. */
#ifndef TARE_DATA_FORMATS_TOOLS_GOOGLE_H
#define TARE_DATA_FORMATS_TOOLS_GOOGLE_H

#include "data/formats/run_builder.h"

/* Text that the file lacks is NULL. */
typedef struct tare_google_row {
    const char *name, *next_name;
    const char *run_name, *run_type, *aggregate_name;
    const char *time_unit;
    double iterations;
    const char *instance; /* tells benchmarks of one name apart */
    bool is_first;        /* known to be a first repetition */
    tare_outcome outcome;
    const char *message;
} tare_google_row;

typedef enum tare_google_kind {
    TARE_GOOGLE_IGNORED,
    TARE_GOOGLE_REPETITION,
    TARE_GOOGLE_MEAN,
    TARE_GOOGLE_STDDEV
} tare_google_kind;

/* Starts zeroed but for `builder`. The rest describes the latest row. */
typedef struct tare_google_reader {
    tare_run_builder *builder;
    size_t table; /* any number that tells tables apart. A later one repeats the benchmarks */
    const tare_point *named; /* has the last row's name, without any " #2"; NULL before the first */
    tare_entry *entry;
    tare_google_kind kind;
    bool is_aggregate;
    const char *time_unit;
    double iterations;
    size_t repetitions;
} tare_google_reader;

tare_status tare_google_begin_row(tare_google_reader *reader, const tare_google_row *row);
/* Whether the current row's field of this name is a result, to be given to tare_google_add. */
bool tare_google_wants(const tare_google_reader *reader, const char *key);
tare_status tare_google_add(tare_google_reader *reader, const char *key, double value);

tare_status tare_google_warn(tare_run *run, bool is_debug_build, bool scales_frequency);
/* What is printed above a table's header. */
tare_status tare_google_read_context(tare_run_builder *builder, const char *text,
                                     const char *header);

struct tare_sheet;
bool tare_is_google_csv(const struct tare_sheet *sheet);
tare_status tare_read_google_csv(struct tare_sheet *sheet);
bool tare_is_google_console(const char *text);
tare_status tare_read_google_console(tare_source *source);

#endif
