/* The log of `nvidia-smi --query-gpu=… --format=csv`, or of --query-compute-apps. */
#include <string.h>

#include "core/base/number.h"
#include "data/formats/table/sheet.h"
#include "data/formats/text.h"

static bool recognise(const tare_sheet *sheet)
{
    return tare_sheet_column(sheet,
                             "utilization.gpu|utilization.memory|memory.used|memory.free|"
                             "power.draw|power.draw.instant|power.draw.average|temperature.gpu|"
                             "clocks.current.sm|clocks.current.graphics|used_gpu_memory");
}

/* Text that is no identity is a state, such as P0 or "Not Active", and changes from row to row. */
static void explain(tare_column *column)
{
    tare_heading *heading = &column->heading;

    if (tare_is_one_of(heading->name, "name|gpu_name"))
        heading->role = TARE_ROLE_NAME;
    else if (tare_is_one_of(
                 heading->name,
                 "index|uuid|gpu_uuid|serial|gpu_serial|pci.bus_id|gpu_bus_id|pid|process_name"))
        heading->role = TARE_ROLE_TAG;
    else if (heading->role != TARE_ROLE_DATE &&
             (column->numbers == 0 || strstr(heading->name, "version")))
        heading->role = TARE_ROLE_IGNORED;
    else if (tare_starts_with(heading->name, "temperature."))
        tare_format(heading->unit, sizeof heading->unit, "°C");
}

static void explain_columns(tare_sheet *sheet)
{
    sheet->is_log = true;
    for (size_t i = 0; i < sheet->width; i++) {
        sheet->columns[i].heading.has_direction = true; /* so that it is known to be a reading */
        explain(&sheet->columns[i]);
    }
}

const tare_file_format tare_nvidia_smi_format = {"nvidia-smi", .recognise_table = recognise,
                                                 .explain_columns = explain_columns};
