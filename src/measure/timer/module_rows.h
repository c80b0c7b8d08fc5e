/* The rows of a table of modules. A Point's name is the model's name, then the module's path. The
 * metadata "module_types" has each one's class, in order, between spaces. */
#ifndef TARE_MEASURE_TIMER_MODULE_ROWS_H
#define TARE_MEASURE_TIMER_MODULE_ROWS_H

#include <tare/run.h>

#include "core/base/array.h"
#include "core/base/table.h"

typedef enum tare_module_measure {
    TARE_MODULE_CALLS,
    TARE_MODULE_FORWARD,
    TARE_MODULE_SELF_FORWARD,
    TARE_MODULE_BACKWARD,
    TARE_MODULE_SELF_BACKWARD,
    TARE_MODULE_SAVED,
    TARE_MODULE_SELF_SAVED,
    TARE_MODULE_FLOPS,
    TARE_MODULE_MEASURES
} tare_module_measure;

/* One module, or the sum of equal layers. */
typedef struct tare_module_row {
    struct tare_module_row *parent;
    const char *name, *type; /* the last part of the first one's path */
    size_t depth, modules;
    bool is_folded; /* with its siblings, and not only through its parent */
    bool has_children;
    double sums[TARE_MODULE_MEASURES]; /* NaN if none was measured */
} tare_module_row;

typedef struct tare_module_rows {
    tare_table rows; /* each parent before its children */
    char *types;
} tare_module_rows;

/* Numbered siblings fold if they have the same class and FLOPs, unless one is far slower. Clear
 * `out` also after a failure. */
tare_status tare_module_rows_of(tare_module_rows *out, const tare_run *run, bool folds);
void tare_module_rows_clear(tare_module_rows *self);

#endif
