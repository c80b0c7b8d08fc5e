/* A comparison of quantization schemes, as tables. */
#ifndef TARE_ML_QUANT_QUANT_TEXT_H
#define TARE_ML_QUANT_QUANT_TEXT_H

#include <tare/run.h>

#include "render/terminal.h"

/* False, with nothing written, for any other Run. */
bool tare_write_quant(tare_screen *screen, const tare_run *run);

#endif
