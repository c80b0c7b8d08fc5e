#ifndef TARE_MONITOR_H
#define TARE_MONITOR_H

#include <tare/run.h>

#endif
