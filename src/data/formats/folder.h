#ifndef TARE_DATA_FORMATS_FOLDER_H
#define TARE_DATA_FORMATS_FOLDER_H

#include "data/formats/source.h"

/* As tare_run_callback, but it may take the Run, if there is one, by leaving NULL in `*run`. */
typedef tare_status tare_found_sink(void *context, const tare_found_run *found, tare_run **run);

bool tare_is_folder(const char *path);
tare_status tare_folder_read(const char *path, const tare_read_options *options,
                             tare_found_sink *sink, void *context);

#endif
