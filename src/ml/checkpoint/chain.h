/* A chain's numbers, and the memory that a span of its layers needs. */
#ifndef TARE_ML_CHECKPOINT_CHAIN_H
#define TARE_ML_CHECKPOINT_CHAIN_H

#include <tare/chain.h>

#include "core/base/array.h"

typedef struct tare_link {
    double forward_s, backward_s;
    uint64_t output, tape;
} tare_link;

typedef struct tare_links {
    tare_link *at; /* from 1 to `count`; the output of at[0] is the input */
    size_t count;
    uint64_t workspace;
} tare_links;

struct tare_chain {
    tare_links links;
    size_t capacity;
    tare_list names;
    uint64_t total_bytes;
};

/* Release `out->at` with free. */
tare_status tare_links_copy(tare_links *out, const tare_links *links);
/* Refuses a NULL chain, and one with no layers. */
tare_status tare_chain_check(const tare_chain *chain);

/* What every step holds. */
static inline uint64_t tare_base_bytes(const tare_links *links)
{
    return links->at[0].output + links->workspace;
}

/* The rest are bytes beyond the input of the first layer concerned. */

/* Its output and tape, and the gradients on both sides. */
static inline uint64_t tare_backward_need(const tare_links *links, size_t layer)
{
    return links->at[layer - 1].output + 2 * links->at[layer].output + links->at[layer].tape;
}

/* With every layer recorded; and with only the input of each backward kept. */
uint64_t tare_store_all_need(const tare_links *links, size_t first, size_t last);
uint64_t tare_least_need(const tare_links *links, size_t first, size_t last);

static inline uint64_t tare_larger(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

#endif
