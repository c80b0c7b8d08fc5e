#ifndef TARE_GPU_H
#define TARE_GPU_H

#include <tare/run.h>

#endif
