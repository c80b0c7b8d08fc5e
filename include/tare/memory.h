#ifndef TARE_MEMORY_H
#define TARE_MEMORY_H

#include <tare/run.h>

#endif
