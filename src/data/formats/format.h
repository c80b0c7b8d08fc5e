/* What a reader of a format provides. A JSON file is a head, which describes the Run, and
 * rows, which hold the results. */
#ifndef TARE_DATA_FORMATS_FORMAT_H
#define TARE_DATA_FORMATS_FORMAT_H

#include "core/json/record_reader.h"
#include "data/formats/run_builder.h"
#include "data/formats/tools/google.h"

typedef struct tare_json_import {
    tare_run_builder builder;
    const tare_json *next_row; /* after the one being read, or NULL */
    tare_google_reader google;
} tare_json_import;

struct tare_sheet;

typedef struct tare_file_format {
    const char *name;

    /* For a format in JSON: */
    const char *rows_key; /* of the array that `read_row` gets, one element at a time */
    int looseness;        /* 0 if its keys are unique to it. Among matches, the lowest wins */
    /* A truncated file may have lost the keys of its head, so the first row is passed too. */
    bool (*recognise)(const tare_json *head, const tare_json *first_row);
    tare_status (*read_head)(tare_json_import *import, const tare_place *head); /* or NULL */
    tare_status (*read_row)(tare_json_import *import, const tare_place *row);   /* or NULL */
    /* For a Run of several top-level objects: whether this one belongs to it. */
    bool (*continues)(const tare_run *run, const tare_json *head);

    /* For a table. It has a reader of its own, or else is a plain table once its columns have been
     * explained, which happens after a look at all their cells. */
    bool (*recognise_table)(const struct tare_sheet *sheet);
    tare_status (*read_table)(struct tare_sheet *sheet);
    void (*explain_columns)(struct tare_sheet *sheet);

    /* For other text: */
    bool (*recognise_text)(const char *text);
    tare_status (*read_text)(tare_source *source);
} tare_file_format;

/* Ending in NULL. */
extern const tare_file_format *const tare_formats[];
extern const tare_file_format tare_run_format, tare_go_format, tare_google_format,
    tare_triton_format, tare_table_format;

/* The text at `key`, which the row must have. */
tare_status tare_place_text(const char **out, const tare_place *row, const char *key);
/* Sets `key` to the object's `member`, if it has one. */
tare_status tare_copy_member(tare_map *map, const char *key, const tare_json *object,
                             const char *member);
tare_status tare_sample_each(tare_run_builder *builder, tare_entry *entry, tare_metric_spec spec,
                             const tare_json *array);

/* The object's "metrics" and "metric_defs", as a Run has them. */
tare_status tare_read_metrics(tare_point *point, const tare_place *object);
tare_status tare_read_metric_defs(tare_run *run, const tare_place *object);

/* Whether it is a line of `go test -json`, and reading a file of them. */
bool tare_is_go_event(const tare_json *head);
tare_status tare_read_go_events(tare_source *source);

#endif
