/* What follows for a model from the facts of a device. These leave `out->device` alone. */
#ifndef TARE_OBSERVE_MACHINE_ADVICE_H
#define TARE_OBSERVE_MACHINE_ADVICE_H

#include <tare/gpu.h>
#include <tare/machine.h>

#include "observe/machine/processor.h"

/* `ridge_point` is that of float32, or NaN. */
void tare_advise_cpu(tare_advice *out, const tare_processor *processor, double ridge_point);
void tare_advise_gpu(tare_advice *out, tare_gpus *gpus, size_t index);
void tare_advise_tpu(tare_advice *out);

#endif
