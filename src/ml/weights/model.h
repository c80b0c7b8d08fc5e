/* A model's tensors, from files in the safetensors or GGUF format. Files are mapped, so only what
 * is read takes memory. */
#ifndef TARE_ML_WEIGHTS_MODEL_H
#define TARE_ML_WEIGHTS_MODEL_H

#include "core/base/array.h"
#include "core/base/file.h"
#include "core/base/table.h"

typedef struct tare_tensor {
    const char *name, *file;
    const char *type;      /* such as "F32" or "Q4_K" */
    bool has_blocks;       /* it is in one of GGUF's quantized types */
    size_t rank, sides[2]; /* the first two, the outermost first */
    size_t count;
    const uint8_t *data;
    size_t bytes; /* 0 for an unknown type of GGUF */
} tare_tensor;

/* A zeroed model is empty. */
typedef struct tare_model {
    tare_table tensors;
    tare_list mappings;
    tare_path name;
    bool is_gguf;
    bool ties_output; /* unless it has an output layer of its own, the token embeddings are that */
    bool pools;       /* GGUF says that it gives embeddings, and so has no output layer */
} tare_model;

/* `path` is a file, an index of shards, or a folder. Close the model also after a failure. */
tare_status tare_model_open(tare_model *model, const char *path);
void tare_model_close(tare_model *model);

/* F32, F16 or BF16. */
bool tare_tensor_is_readable(const tare_tensor *tensor);
/* Converts a readable matrix. */
void tare_tensor_read(float *out, const tare_tensor *tensor, bool transpose);
/* Lets go of the pages that reading it brought in. */
void tare_tensor_release(const tare_tensor *tensor);

#endif
