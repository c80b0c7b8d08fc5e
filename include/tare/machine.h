#ifndef TARE_MACHINE_H
#define TARE_MACHINE_H

#include <tare/run.h>

#endif
