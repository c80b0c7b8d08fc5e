#ifndef TARE_STORE_PATTERN_H
#define TARE_STORE_PATTERN_H

#include <tare/base.h>

/* Only * and ? are special, since names are full of brackets. */
bool tare_name_matches(const char *pattern, const char *text);

#endif
