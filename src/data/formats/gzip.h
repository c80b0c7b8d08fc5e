#ifndef TARE_DATA_FORMATS_GZIP_H
#define TARE_DATA_FORMATS_GZIP_H

#include "core/base/buffer.h"

/* Replaces gzipped bytes with their content, of at most `limit` bytes. Leaves any others. */
tare_status tare_gunzip(tare_buffer *bytes, size_t limit);

#endif
