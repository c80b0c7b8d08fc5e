/* This process's resident memory, and its peak since a chosen moment.
 *
 * Linux keeps one high-water mark for a process, and resetting it resets it for everybody, also
 * for getrusage(). So all resets go through here, and each first credits the mark to every open
 * window. Any thread may call these, and windows may overlap in any order. */
#ifndef TARE_PLATFORM_SYSTEM_PEAK_H
#define TARE_PLATFORM_SYSTEM_PEAK_H

#include "core/base/error.h"

typedef struct tare_peak_window tare_peak_window;

typedef struct tare_peak {
    double rss_bytes, peak_bytes;
    /* False if the mark could not be reset and has not risen since. The peak is then only the
     * most that any reading saw. */
    bool exact;
} tare_peak;

tare_status tare_peak_open(tare_peak_window **out);
tare_status tare_peak_read(tare_peak *out, tare_peak_window *window);
void tare_peak_close(tare_peak_window *window);

#endif
