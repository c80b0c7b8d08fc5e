/* A model's file holds no graph, so its linear layers are told by their shapes, their names and
 * their biases. */
#ifndef TARE_ML_QUANT_MODEL_LAYERS_H
#define TARE_ML_QUANT_MODEL_LAYERS_H

#include "ml/quant/quant_evaluation.h"
#include "ml/weights/model.h"

typedef enum tare_tensor_role {
    TARE_ROLE_LINEAR,
    TARE_ROLE_EMBEDDING,
    TARE_ROLE_NOT_A_MATRIX,
    TARE_ROLE_OTHER_TYPE,
    TARE_ROLE_EXCLUDED,
    TARE_ROLE_VECTOR /* such as a bias, which is not worth reporting */
} tare_tensor_role;

typedef struct tare_tensor_counts {
    size_t tensors;
    double weights;
    const tare_tensor *largest;
} tare_tensor_counts;

typedef struct tare_model_layers {
    tare_model model;
    tare_quant_evaluation evaluation;
    bool squares_are_transposed;
    size_t transposed;
    const tare_tensor *tied; /* the embedding table that is also the output layer */
    tare_table other_types;
    tare_tensor_counts roles[TARE_ROLE_VECTOR + 1];
} tare_model_layers;

/* Gives every tensor of the open model a role, and adds the linear layers to the evaluation. */
tare_status tare_list_layers(tare_model_layers *self, const char *path);

tare_tensor_role tare_role_of(const tare_model_layers *self, const tare_tensor *tensor);
bool tare_is_transposed(const tare_model_layers *self, const tare_tensor *tensor);

/* A sentence that names the types that cannot be timed, if there are any. */
void tare_add_other_types(tare_buffer *text, const tare_model_layers *self);
tare_status tare_name_tensor_in_error(tare_status status, const tare_tensor *tensor,
                                      bool transposed);

#endif
