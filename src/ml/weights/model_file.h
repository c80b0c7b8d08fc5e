/* One file of a model, and the readers of its header. */
#ifndef TARE_ML_WEIGHTS_MODEL_FILE_H
#define TARE_ML_WEIGHTS_MODEL_FILE_H

#include "ml/weights/model.h"

#define tare_refuse(...) tare_fail(TARE_ERR_FORMAT, __VA_ARGS__)

typedef struct tare_model_file {
    const uint8_t *start;
    size_t bytes; /* at least 8 */
    char path[];
} tare_model_file;

/* Adds one file's tensors, once its header has been checked against it. */
tare_status tare_model_add_file(tare_model *model, const char *path);
/* Copies the tensor, with its name and type. */
tare_status tare_model_add_tensor(tare_model *model, const tare_tensor *tensor);
/* Points the tensor at its `bytes`, which are `offset` after `data_start` in the file. */
tare_status tare_tensor_place(tare_tensor *tensor, const tare_model_file *file, size_t data_start,
                              size_t offset);

tare_status tare_read_safetensors(tare_model *model, const tare_model_file *file);
tare_status tare_read_gguf(tare_model *model, const tare_model_file *file);

#endif
