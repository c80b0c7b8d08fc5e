/* Prometheus's text format, version 0.0.4. Users' text only ever goes into label values. */
#ifndef TARE_OBSERVE_WATCH_EXPOSITION_H
#define TARE_OBSERVE_WATCH_EXPOSITION_H

#include "core/base/buffer.h"

typedef struct tare_exposition {
    tare_buffer out;
    const char *source; /* every sample's `name` label */
    const char *family, *help;
    bool announced;
} tare_exposition;

/* The name gains the prefix "tare_". One that ends in "_total" is a counter. A family without
 * samples leaves no trace. */
void tare_expose_family(tare_exposition *text, const char *name, const char *help);

/* `labels` is key, value, …, NULL, or just NULL. A value that is not finite is left out. */
void tare_expose(tare_exposition *text, const char *const *labels, double value);

#endif
