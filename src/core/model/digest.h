/* An id that follows from content, so that the same results get the same id. Stores keep these
 * ids, so the function must not change. A zeroed digest is ready. */
#ifndef TARE_CORE_MODEL_DIGEST_H
#define TARE_CORE_MODEL_DIGEST_H

#include <tare/base.h>

typedef struct tare_digest {
    uint64_t state;
} tare_digest;

typedef struct tare_id {
    char text[13];
} tare_id;

void tare_digest_add(tare_digest *digest, const char *bytes, size_t length);
tare_id tare_digest_id(tare_digest digest);

#endif
