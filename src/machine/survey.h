/* What the steps of measuring a machine share. */
#ifndef TARE_MACHINE_SURVEY_H
#define TARE_MACHINE_SURVEY_H

#include <tare/machine.h>

#include "base/seconds.h"
#include "machine/processor.h"
#include "result/builtins.h"

typedef struct tare_survey {
    tare_machine_options options;
    tare_processor processor;
    double began_s;
    size_t steps_done;
} tare_survey;

tare_status tare_survey_begin(tare_survey *out, const tare_machine_options *options);

/* Reports progress. TARE_ERR_INTERRUPTED if the caller has had enough. */
tare_status tare_survey_continue(const tare_survey *survey, const char *step);

/* Adds a Point to the scenario "machine". */
tare_status tare_survey_add_point(tare_point **out, tare_run *run, const char *name);

#endif
