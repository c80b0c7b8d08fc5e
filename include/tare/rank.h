#ifndef TARE_RANK_H
#define TARE_RANK_H

#include <tare/run.h>

#endif
