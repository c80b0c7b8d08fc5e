#ifndef TARE_READ_H
#define TARE_READ_H

#include <tare/run.h>

#endif
