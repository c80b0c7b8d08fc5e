#include "core/model/digest.h"

#include <inttypes.h>

#include "core/base/number.h"
#include "core/base/random.h"

/* FNV-1a over the part, then SplitMix64's mixing, which also keeps the parts apart. */
void tare_digest_add(tare_digest *digest, const char *bytes, size_t length)
{
    tare_random mixer = {digest->state};

    for (size_t i = 0; i < length; i++)
        mixer.state = (mixer.state ^ (unsigned char)bytes[i]) * 0x100000001b3;
    digest->state = tare_random_next(&mixer);
}

tare_id tare_digest_id(tare_digest digest)
{
    tare_id id;

    tare_format(id.text, sizeof id.text, "%012" PRIx64, digest.state >> 16);
    return id;
}
