/* The schemes on a model's file. */
#include <stdlib.h>

#include "core/base/number.h"
#include "core/model/point.h"
#include "ml/quant/model_layers.h"

static tare_status read_weights(float *out, const tare_model_layers *self, const tare_layer *layer,
                                const tare_tensor *tensor)
{
    tare_quantized *matrix = NULL;
    tare_status status = TARE_OK;

    if (tensor->has_blocks)
        status = tare_quantized_from_blocks(&matrix, layer->stored, tensor->data, tensor->bytes,
                                            layer->rows, layer->columns);
    else
        tare_tensor_read(out, tensor, tare_is_transposed(self, tensor));
    if (matrix)
        status = tare_dequantize(out, matrix);
    tare_quantized_free(matrix);
    tare_tensor_release(tensor);
    return status;
}

static tare_status measure_layer(tare_model_layers *self, size_t index)
{
    const tare_layer *layer = self->evaluation.layers.items[index];
    const tare_tensor *tensor = tare_table_get(&self->model.tensors, layer->name);
    if (!tare_evaluation_needs_weights(&self->evaluation, index))
        return tare_evaluation_measure(&self->evaluation, index, NULL, layer->rows);

    float *weights = reallocarray(NULL, tensor->count, sizeof *weights);
    if (!weights)
        return tare_fail(TARE_ERR_MEMORY, "out of memory for tensor '%.200s'", tensor->name);

    tare_status status = read_weights(weights, self, layer, tensor);
    if (status == TARE_OK)
        status = tare_evaluation_measure(&self->evaluation, index, weights, layer->rows);
    free(weights);
    return tare_name_tensor_in_error(status, tensor, tare_is_transposed(self, tensor));
}

static tare_status add_note(tare_run *run, const char *key, tare_buffer *text)
{
    tare_status status =
        text->failed ? tare_fail_memory() : tare_map_set(tare_run_metadata(run), key, text->text);

    tare_buffer_clear(text);
    return status;
}

static tare_status say_what_is_covered(tare_run *run, const tare_model_layers *self)
{
    static const char *const left_out[] = {[TARE_ROLE_EMBEDDING] = "embedding tables",
                                           [TARE_ROLE_NOT_A_MATRIX] =
                                               "tensors of over two dimensions",
                                           [TARE_ROLE_OTHER_TYPE] = "matrices of other types",
                                           [TARE_ROLE_EXCLUDED] = "excluded tensors"};
    const tare_tensor_counts *linear = &self->roles[TARE_ROLE_LINEAR];
    bool counts_tied = self->tied && tare_role_of(self, self->tied) == TARE_ROLE_LINEAR;
    tare_buffer text = {0};
    char key[32];

    tare_buffer_printf(&text,
                       "The total is one product with each of %zu matrices, of %.4g M weights.",
                       linear->tensors, linear->weights / 1e6);
    if (self->transposed > 0)
        tare_buffer_printf(&text, " %zu are stored transposed.", self->transposed);
    if (counts_tied)
        tare_buffer_printf(&text, " One is the output layer, which is tied to %.200s.",
                           self->tied->name);
    TARE_TRY(add_note(run, "note/total", &text));
    for (tare_tensor_role each = TARE_ROLE_EMBEDDING; each < TARE_ROLE_VECTOR; each++) {
        const tare_tensor_counts *kind = &self->roles[each];
        if (!kind->largest)
            continue;
        tare_format(key, sizeof key, "note/left_out_%d", each);
        tare_buffer_printf(&text, "Left out: %s (%zu, of %.4g M weights), such as %.200s.",
                           left_out[each], kind->tensors, kind->weights / 1e6, kind->largest->name);
        if (each == TARE_ROLE_EMBEDDING && !counts_tied && !self->model.is_gguf)
            tare_buffer_add(&text, " Include one that is also the output layer.");
        if (each == TARE_ROLE_OTHER_TYPE)
            tare_add_other_types(&text, self);
        TARE_TRY(add_note(run, key, &text));
    }
    return TARE_OK;
}

static tare_status warn_if_small_part(tare_point *point, const tare_model_layers *self)
{
    double weights = 0, timed = self->roles[TARE_ROLE_LINEAR].weights;

    for (tare_tensor_role each = TARE_ROLE_LINEAR; each <= TARE_ROLE_VECTOR; each++)
        weights += each == TARE_ROLE_EXCLUDED ? 0 : self->roles[each].weights;
    return timed >= weights / 2
               ? TARE_OK
               : tare_point_warn(point,
                                 "These matrices are a small part of the model, with %.2g%% of its "
                                 "weights, so the whole would gain much less.",
                                 100 * timed / weights);
}

static tare_status compare(tare_run *run, tare_model_layers *self, const char *path)
{
    size_t first = tare_run_point_count(run);

    TARE_TRY(tare_model_open(&self->model, path));
    TARE_TRY(tare_list_layers(self, path));
    for (size_t i = 0; i < self->evaluation.layers.count; i++)
        TARE_TRY(measure_layer(self, i));
    TARE_TRY(say_what_is_covered(run, self));
    TARE_TRY(tare_evaluation_record(run, &self->evaluation, self->model.name.text));
    return warn_if_small_part(tare_run_point_at(run, first), self);
}

tare_status tare_compare_schemes_on_model(tare_run *run, const char *path,
                                          const tare_quant_options *options)
{
    tare_model_layers self = {0};
    TARE_REQUIRE(run);
    TARE_REQUIRE(path);

    tare_status status = tare_evaluation_open(&self.evaluation, options);
    if (status == TARE_OK)
        status = compare(run, &self, path);
    tare_evaluation_close(&self.evaluation);
    tare_table_clear(&self.other_types, tare_keep);
    tare_model_close(&self.model);
    return status;
}
