#ifndef TARE_EXPORT_H
#define TARE_EXPORT_H

#include <tare/run.h>

#endif
