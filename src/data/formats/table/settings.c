#include "data/formats/table/settings.h"

#include <string.h>

#include "core/base/number.h"
#include "data/formats/text.h"

enum {
    LEADING_COLUMNS = 32 /* among which settings are looked for */
};

static bool is_open(const tare_sheet *sheet, const tare_column *column)
{
    const tare_heading *heading = &column->heading;

    return heading->role == TARE_ROLE_MEASURE && !*heading->unit && !heading->has_direction &&
           !column->has_fractions && !column->has_units &&
           !(column == sheet->takes_unit && sheet->with_role[TARE_ROLE_UNIT]);
}

/* As people choose sizes: 2 and 768 and 5000 are round, and 7 and 1043 are not. */
static bool is_round(double value)
{
    double odd = value, digits = value;

    while (odd > 1 && fmod(odd, 2) == 0)
        odd /= 2;
    while (digits > 1 && fmod(digits, 10) == 0)
        digits /= 10;
    return odd <= 5 || fmod(value, 64) == 0 || (value >= 10 && (digits < 10 || digits == 25));
}

/* Counting 0, 1, 2 or 1, 2, 3 is more likely to number repetitions. */
static tare_status look_for_sweep(bool *is_swept, tare_sheet *sheet, const tare_column *column)
{
    tare_map values = {0};
    tare_status status;
    bool differs = false, is_all_round = true, has_three = false;
    double largest = 0;

    while ((status = tare_sheet_next(sheet)) == TARE_OK && sheet->row.count > 0) {
        const char *cell = tare_sheet_text(sheet, column);
        double value = tare_read_cell(cell, '.').value;
        tare_id identity = tare_sheet_identity(sheet, TARE_ROLE_MACHINE);
        const char *before = tare_map_get(&values, identity.text);
        differs |= before && strcmp(before, cell) != 0;
        is_all_round &= isnan(value) || is_round(value);
        has_three |= value == 3;
        largest = fmax(largest, value);
        if (!before && (status = tare_map_set(&values, identity.text, cell)) != TARE_OK)
            break;
    }
    tare_map_clear(&values);
    *is_swept = differs && is_all_round && largest > (has_three ? 6 : 2);
    return status;
}

/* Settings stand before the results. */
tare_status tare_find_settings(tare_sheet *sheet)
{
    size_t end = 0;

    while (end < sheet->width &&
           (is_open(sheet, &sheet->columns[end]) || !tare_column_is_measured(&sheet->columns[end])))
        end++;
    for (size_t i = 0; end < sheet->width && i < end && i < LEADING_COLUMNS; i++) {
        tare_column *column = &sheet->columns[i];
        if (is_open(sheet, column) &&
            !tare_is_one_of(column->heading.name,
                            "iterations|iters|loops|rounds|calls|runs|samples|seed"))
            TARE_TRY(look_for_sweep(&column->is_swept, sheet, column));
    }
    for (size_t i = 0; i < end; i++) {
        if (sheet->columns[i].is_swept)
            sheet->columns[i].heading.role = TARE_ROLE_TAG;
    }
    return TARE_OK;
}

static bool was_pooled(const tare_run *run, const char *name)
{
    for (size_t i = 0; i < tare_run_point_count(run); i++) {
        const tare_metric *metric = tare_point_metric(tare_run_point_at(run, i), name);
        if (metric && metric->stddev > 0)
            return true;
    }
    return false;
}

tare_status tare_warn_of_settings(const tare_sheet *sheet, tare_run *run)
{
    for (size_t i = 0; i < sheet->width && i < LEADING_COLUMNS; i++) {
        const tare_column *column = &sheet->columns[i];
        const char *name = column->heading.name;
        char text[512];

        if (!column->is_swept && !(is_open(sheet, column) && was_pooled(run, name)))
            continue;
        tare_format(text, sizeof text,
                    "Rows that differ in %s were %s. If it is a setting, head its "
                    "column \"%s (tag)\"; if it is a result, add (lower), (higher) or (info).",
                    name, column->is_swept ? "taken for different benchmarks" : "pooled as samples",
                    name);
        TARE_TRY(tare_run_add_warning(run, text));
    }
    return TARE_OK;
}
