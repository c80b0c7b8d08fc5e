/* --parameter-list and --parameter-scan: one command for each combination of values. */
#ifndef CLI_OPTIONS_PARAMETERS_H
#define CLI_OPTIONS_PARAMETERS_H

#include "options/verb.h"

enum {
    MOST_COMBINATIONS = 10000
};

typedef struct parameter {
    const char *name;
    word_list values;
} parameter;

typedef struct parameter_grid {
    parameter *parameters;
    size_t count;
    size_t combinations; /* 1 without parameters */
} parameter_grid;

/* `lists` holds NAME VALUES pairs, and `scans` NAME MIN MAX triples. Exits for bad usage. */
parameter_grid parameter_grid_read(const verb *self, word_list lists, word_list scans,
                                   const char *step);

/* The combination as name, value, …, NULL. The first parameter varies fastest. */
const char *const *parameter_grid_at(const parameter_grid *grid, size_t combination);

/* Replaces each {NAME} in `text`, which may be NULL. Values are not searched again. */
const char *substitute_parameters(const char *text, const char *const *combination);

#endif
