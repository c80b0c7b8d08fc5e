#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <tare/quant.h>
#include <unistd.h>

#include "ml/weights/model.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int file = memfd_create("model", MFD_CLOEXEC);
    const tare_tensor *tensor;
    tare_model model = {0};
    char path[64];

    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    bool opened =
        write(file, data, size) == (ssize_t)size && tare_model_open(&model, path) == TARE_OK;
    for (size_t i = 0; opened && (tensor = tare_table_at(&model.tensors, i)); i++) {
        tare_quantized *matrix = NULL;
        tare_scheme scheme;
        if (tensor->has_blocks && tare_scheme_find(&scheme, tensor->type) == TARE_OK)
            tare_quantized_from_blocks(&matrix, scheme, tensor->data, tensor->bytes,
                                       tensor->sides[0], tensor->sides[1]);
        tare_quantized_free(matrix);
        if (tensor->rank != 2 || tensor->count == 0 || !tare_tensor_is_readable(tensor))
            continue;
        float *values = calloc(tensor->count, sizeof *values);
        if (values)
            tare_tensor_read(values, tensor, i % 2);
        free(values);
    }
    tare_model_close(&model);
    close(file);
    return 0;
}
