#include "measure/timer/module_rows.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/buffer.h"
#include "core/model/map.h"
#include "core/model/point.h"

/* Times the quickest of its kind, which keeps a layer on a row of its own. */
static const double outlier_factor = 2;

typedef struct row_maker {
    tare_module_rows *out;
    const char *root;
    tare_table quickest; /* Points, by parent and kind */
    tare_table by_path;  /* rows */
    bool folds;
} row_maker;

/* "" for the model and its loss, and otherwise with a dot before each part. */
static const char *path_of(const row_maker *self, const tare_point *point)
{
    const char *name = tare_point_get_info(point)->name;
    size_t length = strlen(self->root);

    return strncmp(name, self->root, length) == 0 && name[length] == '.' ? name + length : "";
}

/* Its parent's path, a line end, and what equal layers share. Nothing unless it has a number. */
static void add_kind(tare_buffer *out, const char *path, const char *type, const tare_point *point)
{
    const char *last = strrchr(path, '.');

    if (last && last[1] && !last[1 + strspn(last + 1, "0123456789")])
        tare_buffer_printf(out, "%.*s\n%s %.0f %.0f", (int)(last - path), path, type,
                           tare_point_value(point, "forward_flops"),
                           tare_point_value(point, "calls"));
}

static tare_status note_quickest(row_maker *self, const tare_point *point, const char *type)
{
    tare_buffer kind = {0};

    add_kind(&kind, path_of(self, point), type, point);
    const tare_point *known = kind.text ? tare_table_get(&self->quickest, kind.text) : point;
    tare_status status = kind.failed ? tare_fail_memory()
                         : !known || tare_point_value(point, "forward_time") <
                                         tare_point_value(known, "forward_time")
                             ? tare_table_put(&self->quickest, kind.text, (void *)point, tare_keep)
                             : TARE_OK;
    tare_buffer_clear(&kind);
    return status;
}

static bool is_foldable(const row_maker *self, const char *kind, const tare_point *point)
{
    const tare_metric *forward = tare_point_metric(point, "forward_time");

    return self->folds && kind &&
           !(forward && forward->lower >
                            outlier_factor * tare_point_value(tare_table_get(&self->quickest, kind),
                                                              "forward_time"));
}

static tare_status add_to_row(row_maker *self, const char *key, tare_module_row first,
                              const tare_point *point)
{
    static const char *const metrics[TARE_MODULE_MEASURES] = {"calls",
                                                              "forward_time",
                                                              "self_forward_time",
                                                              "backward_time",
                                                              "self_backward_time",
                                                              "saved_bytes",
                                                              "self_saved_bytes",
                                                              "forward_flops"};
    tare_module_row *row = tare_table_get(&self->out->rows, key);

    if (!row) {
        row = malloc(sizeof *row);
        if (!row)
            return tare_fail_memory();
        *row = first;
        if (row->parent)
            row->parent->has_children = true;
        TARE_TRY(tare_table_put(&self->out->rows, key, row, free));
    }
    for (size_t i = 0; i < TARE_MODULE_MEASURES; i++) {
        double value = tare_point_value(point, metrics[i]);
        row->sums[i] =
            row->modules == 0 || isnan(row->sums[i]) ? value : row->sums[i] + fmax(0, value);
    }
    row->is_folded |= row->modules++ > 0 && strcmp(row->name, first.name) != 0;
    return tare_table_put(&self->by_path, tare_point_get_info(point)->name, row, tare_keep);
}

static tare_status add_module(row_maker *self, const tare_point *point, const char *type)
{
    const char *name = tare_point_get_info(point)->name, *path = path_of(self, point),
               *last = strrchr(path, '.');
    tare_buffer kind = {0}, parent_name = {0}, key = {0};

    add_kind(&kind, path, type, point);
    tare_buffer_printf(&parent_name, "%.*s", last ? (int)(last - name) : 0, name);
    tare_module_row *parent =
        last && parent_name.text ? tare_table_get(&self->by_path, parent_name.text) : NULL;
    tare_buffer_printf(&key, "%p %s %s", (const void *)parent, type,
                       is_foldable(self, kind.text, point) ? strrchr(kind.text, '\n')
                       : parent                            ? last
                                                           : name);

    tare_status status = kind.failed || parent_name.failed || key.failed
                             ? tare_fail_memory()
                             : add_to_row(self, key.text,
                                          (tare_module_row){parent, last ? last + 1 : name, type,
                                                            parent ? parent->depth + 1 : 0},
                                          point);
    tare_buffer_clear(&kind);
    tare_buffer_clear(&parent_name);
    tare_buffer_clear(&key);
    return status;
}

static tare_status visit_modules(row_maker *self, const tare_run *run, size_t type_bytes,
                                 tare_status (*visit)(row_maker *, const tare_point *,
                                                      const char *))
{
    const tare_point *point;

    for (size_t i = 0, at = 0; (point = tare_run_point_at(run, i)); i++) {
        const char *type = at < type_bytes ? self->out->types + at : "";
        at += strlen(type) + 1;
        if (tare_point_is_in(point, "modules"))
            TARE_TRY(visit(self, point, type));
    }
    return TARE_OK;
}

tare_status tare_module_rows_of(tare_module_rows *out, const tare_run *run, bool folds)
{
    row_maker self = {out, tare_point_get_info(tare_run_point_at(run, 0))->name, .folds = folds};

    *out =
        (tare_module_rows){.types = strdup(tare_map_text(tare_run_metadata(run), "module_types"))};
    if (!out->types)
        return tare_fail_memory();

    size_t type_bytes = strlen(out->types);
    for (char *rest = out->types; rest;)
        strsep(&rest, " ");
    tare_status status = visit_modules(&self, run, type_bytes, note_quickest);
    if (status == TARE_OK)
        status = visit_modules(&self, run, type_bytes, add_module);
    tare_table_clear(&self.quickest, tare_keep);
    tare_table_clear(&self.by_path, tare_keep);
    return status;
}

void tare_module_rows_clear(tare_module_rows *self)
{
    tare_table_clear(&self->rows, free);
    free(self->types);
}
