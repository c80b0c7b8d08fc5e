/* A network as activation checkpointing sees it: layers 1 to n, each reading the output of the one
 * before. docs/ml/chains.md has the model of time and memory. */
#ifndef TARE_CHAIN_H
#define TARE_CHAIN_H

#include <tare/base.h>

TARE_BEGIN_DECLS

/* At most 10,000 layers, whose sizes add up to at most 2^51 bytes. */
typedef struct tare_chain tare_chain;

/* `workspace_bytes` is set aside throughout, for the temporaries of whichever layer runs. */
TARE_API tare_status tare_chain_new(tare_chain **out, uint64_t input_bytes,
                                    uint64_t workspace_bytes);
TARE_API void tare_chain_free(tare_chain *chain);

typedef struct tare_chain_layer {
    size_t size;
    const char *name; /* or NULL */
    double forward_s, backward_s;
    uint64_t output_bytes;
    uint64_t saved_bytes; /* its tape: what its backward needs besides its input and output */
} tare_chain_layer;
#define TARE_CHAIN_LAYER_INIT                      \
    {                                              \
        sizeof(tare_chain_layer), NULL, 0, 0, 0, 0 \
    }

TARE_API tare_status tare_chain_add_layer(tare_chain *chain, const tare_chain_layer *layer);

/* Layers count from 1. The name lasts as long as the chain. */
TARE_API tare_status tare_chain_get_layer(tare_chain_layer *out, const tare_chain *chain,
                                          size_t layer);

typedef struct tare_chain_info {
    size_t size;
    size_t layer_count;
    uint64_t input_bytes, workspace_bytes;
    double store_all_s; /* the time and the peak when nothing is recomputed */
    uint64_t store_all_bytes;
    uint64_t min_budget_bytes;
} tare_chain_info;
#define TARE_CHAIN_INFO_INIT                      \
    {                                             \
        sizeof(tare_chain_info), 0, 0, 0, 0, 0, 0 \
    }

TARE_API tare_status tare_chain_get_info(tare_chain_info *out, const tare_chain *chain);

/* Reads "1500000", "2GiB", "500 MB", "8G" (binary) or "50%" (of the store-all peak). */
TARE_API tare_status tare_chain_parse_budget(uint64_t *out, const tare_chain *chain,
                                             const char *text);

/* `source` names the text in errors, and may be NULL. Release `*out` text with tare_free. */
TARE_API tare_status tare_chain_load(tare_chain **out, const char *path);
TARE_API tare_status tare_chain_from_json(tare_chain **out, const char *text, size_t length,
                                          const char *source);
TARE_API tare_status tare_chain_to_json(char **out, const tare_chain *chain);

TARE_END_DECLS

#endif
