/* The files outside a checkout that a command would run. They are found by reading, since running
 * it once more could have effects: the words of its line and of the scripts that those name, the
 * libraries of its programs, and the packages of its Python. */
#ifndef TARE_MEASURE_GIT_OUTSIDE_FILES_H
#define TARE_MEASURE_GIT_OUTSIDE_FILES_H

#include "core/base/table.h"
#include "measure/git/checkout.h"

/* Adds their real paths as keys. Clear `paths` with tare_keep. */
tare_status tare_find_outside_files(tare_table *paths, const tare_checkout *checkout,
                                    const char *line);

#endif
