/* Models in the safetensors format: 8 bytes that give a header's length, the header in JSON, and
 * the tensors' bytes. Files are mapped, so only what is read takes memory. */
#ifndef TARE_ML_WEIGHTS_SAFETENSORS_H
#define TARE_ML_WEIGHTS_SAFETENSORS_H

#include "core/base/array.h"
#include "core/base/table.h"

typedef struct tare_tensor {
    const char *name, *file;
    const char *type;      /* such as "F32" */
    size_t rank, sides[2]; /* the first two */
    size_t count;
    const uint8_t *data;
    size_t bytes;
} tare_tensor;

/* A zeroed model is empty. */
typedef struct tare_model {
    tare_table tensors;
    tare_list mappings;
} tare_model;

/* `path` is a file, an index of shards, or a folder. Close the model also after a failure. */
tare_status tare_model_open(tare_model *model, const char *path);
void tare_model_close(tare_model *model);

/* Adds one file's tensors, once its header has been checked against it. */
tare_status tare_model_add_file(tare_model *model, const char *path);

/* F32, F16 or BF16. */
bool tare_tensor_is_readable(const tare_tensor *tensor);
/* Converts a readable matrix, and lets go of its pages. */
void tare_tensor_read(float *out, const tare_tensor *tensor, bool transpose);

#endif
