#ifndef TARE_CHECK_H
#define TARE_CHECK_H

#include <tare/run.h>

#endif
