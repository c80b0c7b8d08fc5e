/* What the steps of measuring a machine share. */
#ifndef TARE_OBSERVE_MACHINE_MACHINE_PROBE_H
#define TARE_OBSERVE_MACHINE_MACHINE_PROBE_H

#include <tare/machine.h>

#include "core/base/seconds.h"
#include "core/model/builtins.h"
#include "observe/machine/processor.h"

typedef struct tare_machine_probe {
    tare_machine_options options;
    tare_processor processor;
    double began_s;
    size_t steps_done;
} tare_machine_probe;

tare_status tare_probe_begin(tare_machine_probe *out, const tare_machine_options *options);

/* Reports progress. TARE_ERR_INTERRUPTED if the callback says to stop. */
tare_status tare_probe_continue(const tare_machine_probe *probe, const char *step);

/* Adds a Point to the scenario "machine". */
tare_status tare_probe_add_point(tare_point **out, tare_run *run, const char *name);

#endif
