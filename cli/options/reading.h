/* The options that override what is detected in a file, such as its format. */
#ifndef CLI_OPTIONS_READING_H
#define CLI_OPTIONS_READING_H

#include "options/verb.h"

typedef struct reading_settings {
    const char *format, *decimal_mark;
    word_list columns;
} reading_settings;

extern const option_group reading_options;

/* Exits for bad usage. */
tare_read_options plan_reading(const verb *self, const reading_settings *settings);

#endif
