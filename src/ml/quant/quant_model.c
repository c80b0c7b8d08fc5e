/* The schemes on a model's file. It holds no graph, so its linear layers are told by their shapes,
 * their names and their biases. */
#include <stdlib.h>
#include <string.h>

#include "core/base/buffer.h"
#include "core/base/number.h"
#include "core/base/pattern.h"
#include "ml/quant/quant_evaluation.h"
#include "ml/weights/safetensors.h"

enum {
    LONGEST_NAME = 1024
};

typedef enum role {
    LINEAR,
    EMBEDDING,
    NOT_A_MATRIX,
    NOT_FLOATS,
    EXCLUDED,
    VECTOR /* such as a bias, which is not worth reporting */
} role;

typedef struct tensor_counts {
    size_t tensors;
    double weights;
    const tare_tensor *largest;
} tensor_counts;

typedef struct model_summary {
    tare_model model;
    tare_quant_evaluation evaluation;
    bool squares_are_transposed;
    size_t transposed;
    tensor_counts roles[VECTOR + 1];
} model_summary;

static bool matches_any(const char *const *patterns, const char *name)
{
    while (patterns && *patterns && !tare_pattern_matches(*patterns, name))
        patterns++;
    return patterns && *patterns;
}

/* That of X.weight's X.bias, or 0. */
static size_t bias_length(const tare_model *model, const tare_tensor *tensor)
{
    char name[LONGEST_NAME];
    if (!tare_pattern_matches("*weight", tensor->name))
        return 0;

    tare_format(name, sizeof name, "%.*sbias", (int)(strlen(tensor->name) - strlen("weight")),
                tensor->name);
    const tare_tensor *bias = tare_table_get(&model->tensors, name);
    return bias && bias->rank == 1 ? bias->count : 0;
}

static role role_of(const model_summary *self, const tare_tensor *tensor)
{
    static const char *const tables[] = {"*embed*",           "*_emb.*",     "emb.*",
                                         "*wte.weight",       "*wpe.weight", "*shared.weight",
                                         "*relative_*_bias*", NULL};
    const tare_quant_options *options = &self->evaluation.bench.options;

    if (tensor->rank < 2 || tensor->count == 0 ||
        (tensor->rank == 2 && !tare_tensor_is_readable(tensor) && tensor->sides[0] == 1))
        return VECTOR;
    if (matches_any(options->exclude, tensor->name))
        return EXCLUDED;
    if (tensor->rank > 2)
        return NOT_A_MATRIX;
    if (!tare_tensor_is_readable(tensor))
        return NOT_FLOATS;
    return matches_any(tables, tensor->name) && !bias_length(&self->model, tensor) &&
                   !matches_any(options->include, tensor->name)
               ? EMBEDDING
               : LINEAR;
}

/* A bias has a value for each output. A square matrix is taken to be stored as most others are. */
static bool is_transposed(const model_summary *self, const tare_tensor *tensor)
{
    return matches_any(self->evaluation.bench.options.transposed, tensor->name) ||
           (bias_length(&self->model, tensor) == tensor->sides[1] &&
            (tensor->sides[0] != tensor->sides[1] || self->squares_are_transposed));
}

static void find_convention(model_summary *self)
{
    const tare_tensor *tensor;
    long votes = 0;

    for (size_t i = 0; (tensor = tare_table_at(&self->model.tensors, i)); i++) {
        size_t outputs = tensor->rank == 2 ? bias_length(&self->model, tensor) : 0;
        votes += outputs ? (outputs == tensor->sides[1]) - (outputs == tensor->sides[0]) : 0;
    }
    self->squares_are_transposed = votes > 0;
}

static tare_status name_tensor_in_error(tare_status status, const tare_tensor *tensor,
                                        bool transposed)
{
    if (status != TARE_ERR_ARGUMENT)
        return status;
    return tare_fail(status, "%s: tensor '%.200s'%s: %s", tensor->file, tensor->name,
                     transposed ? ", transposed" : "", tare_last_error());
}

/* So that layer 2 comes before layer 10. */
static int by_name(const void *first, const void *second)
{
    return strverscmp((*(tare_layer *const *)first)->name, (*(tare_layer *const *)second)->name);
}

static tare_status list_layers(model_summary *self, const char *path)
{
    const tare_tensor *tensor;

    find_convention(self);
    for (size_t i = 0; (tensor = tare_table_at(&self->model.tensors, i)); i++) {
        tensor_counts *kind = &self->roles[role_of(self, tensor)];
        kind->tensors++;
        kind->weights += (double)tensor->count;
        kind->largest =
            kind->largest && kind->largest->count >= tensor->count ? kind->largest : tensor;
        if (kind != &self->roles[LINEAR])
            continue;

        bool turned = is_transposed(self, tensor);
        self->transposed += turned;
        TARE_TRY(
            name_tensor_in_error(tare_evaluation_add(&self->evaluation, tensor->name,
                                                     tensor->sides[turned], tensor->sides[!turned]),
                                 tensor, turned));
    }
    if (self->evaluation.layers.count == 0)
        return tare_fail(
            TARE_ERR_FORMAT,
            "%s: none of its %zu tensors is a linear layer's matrix in F32, F16 or BF16%s", path,
            self->model.tensors.count,
            self->roles[EMBEDDING].tensors ? ". Embedding tables count only if included" : "");
    qsort((void *)self->evaluation.layers.items, self->evaluation.layers.count, sizeof(void *),
          by_name);
    return TARE_OK;
}

static tare_status measure_layer(model_summary *self, size_t index)
{
    const tare_layer *layer = self->evaluation.layers.items[index];
    const tare_tensor *tensor = tare_table_get(&self->model.tensors, layer->name);
    float *weights = reallocarray(NULL, tensor->count, sizeof *weights);
    if (!weights)
        return tare_fail(TARE_ERR_MEMORY, "out of memory for tensor '%.200s'", tensor->name);

    tare_tensor_read(weights, tensor, is_transposed(self, tensor));
    tare_status status = tare_evaluation_measure(&self->evaluation, index, weights, layer->rows);
    free(weights);
    return name_tensor_in_error(status, tensor, is_transposed(self, tensor));
}

static tare_status say_what_is_covered(tare_map *metadata, const model_summary *self)
{
    static const char *const left_out[] = {[EMBEDDING] = "embedding tables",
                                           [NOT_A_MATRIX] = "tensors of over two dimensions",
                                           [NOT_FLOATS] = "matrices of other types",
                                           [EXCLUDED] = "excluded tensors"};
    const tensor_counts *linear = &self->roles[LINEAR];
    char key[32], text[512];

    int length = tare_format(
        text, sizeof text, "The total is one product with each of %zu matrices, of %.4g M weights.",
        linear->tensors, linear->weights / 1e6);
    if (self->transposed > 0)
        tare_format(text + length, sizeof text - length, " %zu are stored transposed.",
                    self->transposed);
    TARE_TRY(tare_map_set(metadata, "note/total", text));
    for (role each = EMBEDDING; each < VECTOR; each++) {
        const tensor_counts *kind = &self->roles[each];
        if (!kind->largest)
            continue;
        tare_format(key, sizeof key, "note/left_out_%d", each);
        tare_format(text, sizeof text, "Left out: %s (%zu, of %.4g M weights), such as %.200s.%s",
                    left_out[each], kind->tensors, kind->weights / 1e6, kind->largest->name,
                    each == EMBEDDING ? " Include one that is also the output layer." : "");
        TARE_TRY(tare_map_set(metadata, key, text));
    }
    return TARE_OK;
}

static tare_status compare(tare_run *run, model_summary *self, const char *path)
{
    size_t end = strlen(path), start;
    char name[LONGEST_NAME];

    TARE_TRY(tare_model_open(&self->model, path));
    TARE_TRY(list_layers(self, path));
    for (size_t i = 0; i < self->evaluation.layers.count; i++)
        TARE_TRY(measure_layer(self, i));
    TARE_TRY(say_what_is_covered(tare_run_metadata(run), self));

    while (end > 1 && path[end - 1] == '/')
        end--;
    for (start = end; start > 0 && path[start - 1] != '/';)
        start--;
    tare_format(name, sizeof name, "%.*s", (int)(end - start), path + start);
    return tare_evaluation_record(run, &self->evaluation, name);
}

tare_status tare_compare_schemes_on_model(tare_run *run, const char *path,
                                          const tare_quant_options *options)
{
    model_summary self = {0};
    TARE_REQUIRE(run);
    TARE_REQUIRE(path);

    tare_status status = tare_evaluation_open(&self.evaluation, options);
    if (status == TARE_OK)
        status = compare(run, &self, path);
    tare_evaluation_close(&self.evaluation);
    tare_model_close(&self.model);
    return status;
}
