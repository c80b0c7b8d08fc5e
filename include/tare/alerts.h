#ifndef TARE_ALERTS_H
#define TARE_ALERTS_H

#include <tare/run.h>

#endif
