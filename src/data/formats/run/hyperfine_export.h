#ifndef TARE_DATA_FORMATS_RUN_HYPERFINE_EXPORT_H
#define TARE_DATA_FORMATS_RUN_HYPERFINE_EXPORT_H

#include <tare/export.h>
#include <tare/stats.h>

#include "core/base/buffer.h"

typedef struct tare_hyperfine_row {
    const tare_point *point;
    tare_summary time; /* its deviation is NaN for one run */
    size_t position;
} tare_hyperfine_row;

/* The forms that are for people. There is at least one row, and it may sort them. */
tare_status tare_write_hyperfine_table(tare_buffer *out, tare_hyperfine_row *rows, size_t count,
                                       const tare_hyperfine_options *options);

#endif
