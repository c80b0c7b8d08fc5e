/* The source of time for a measurement. */
#ifndef TARE_CLOCK_H
#define TARE_CLOCK_H

#include <tare/base.h>

TARE_BEGIN_DECLS

typedef struct tare_clock tare_clock;

/* A clock that calls `read_ns`, which must never go back. Give it a counter that your code
 * advances, and a measurement becomes exact and instant, which suits tests. Time limits then run
 * on that clock too. `context` is borrowed and must outlive the clock. */
TARE_API tare_status tare_clock_open_custom(tare_clock **out, const char *name,
                                            int64_t (*read_ns)(void *context), void *context);
TARE_API void tare_clock_close(tare_clock *clock);

TARE_END_DECLS

#endif
