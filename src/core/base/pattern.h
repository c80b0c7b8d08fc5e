#ifndef TARE_CORE_BASE_PATTERN_H
#define TARE_CORE_BASE_PATTERN_H

#include <tare/base.h>

/* A * stands for any text and a ? for one character. Brackets stand for themselves, since
 * benchmarks' names are full of them. NULL matches everything. */
bool tare_pattern_matches(const char *pattern, const char *text);

#endif
