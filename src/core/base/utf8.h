#ifndef TARE_CORE_BASE_UTF8_H
#define TARE_CORE_BASE_UTF8_H

#include <tare/base.h>

/* Decodes one character and returns its length in bytes, or 0 if it is malformed. */
size_t tare_utf8_decode(uint32_t *code_point, const char *text, size_t available);

/* Whether a terminal would act on it: C0 and C1 controls, and what reorders text. */
bool tare_is_control_character(uint32_t code_point);

#endif
