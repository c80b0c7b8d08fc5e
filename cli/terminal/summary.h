/* How the verbs that change a store print Runs and names. Text lives in the arena. */
#ifndef CLI_TERMINAL_SUMMARY_H
#define CLI_TERMINAL_SUMMARY_H

#include "options/verb.h"

/* Its one option, --json, sets a bool. */
extern const option_group json_options;

/* It points into the Run. */
tare_run_summary summary_of(const tare_run *run);

/* "5f3a9c01d2e4 (2026-03-01, main at 1a2b3c4d, 12 benchmarks)" */
const char *summary_text(const tare_run_summary *run);
/* The members of a JSON object, without its braces. */
const char *summary_members(const tare_run_summary *run);

/* Prints {"NAME": {the map}}. */
void print_map_as_json(const char *name, const tare_map *map);

/* "1 run", "2 runs" */
const char *counted(size_t count, const char *noun);

#endif
