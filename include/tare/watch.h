#ifndef TARE_WATCH_H
#define TARE_WATCH_H

#include <tare/run.h>

#endif
