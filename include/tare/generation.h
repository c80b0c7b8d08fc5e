/* The speed of a streaming generator, such as a language model, from when its tokens came. */
#ifndef TARE_GENERATION_H
#define TARE_GENERATION_H

#include <tare/run.h>

TARE_BEGIN_DECLS

/* Adds a Point for `requests` requests, of which the ith gave counts[i] tokens. `times_s` has the
 * time of each token since its request began, one request after another. `prompt_tokens` becomes a
 * tag unless it is 0. */
TARE_API tare_status tare_run_add_generation(tare_run *run, const char *name, size_t prompt_tokens,
                                             const double *times_s, const size_t *counts,
                                             size_t requests);

TARE_END_DECLS

#endif
