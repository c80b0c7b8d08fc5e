#ifndef TARE_STORE_H
#define TARE_STORE_H

#include <tare/run.h>

#endif
