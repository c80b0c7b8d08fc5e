#include "ml/quant/model_layers.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/number.h"
#include "core/base/pattern.h"

enum {
    LONGEST_NAME = 1024,
    MOST_NAMED_TYPES = 40
};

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

/* False if no kernel multiplies by its type. */
static bool find_stored(tare_scheme *out, const tare_tensor *tensor)
{
    *out = strcmp(tensor->type, "F16") == 0 ? TARE_SCHEME_MIXED_PRECISION : TARE_SCHEME_FP32;
    return tensor->has_blocks
               ? tare_scheme_find(out, tensor->type) == TARE_OK
               : tare_tensor_is_readable(tensor) && strcmp(tensor->type, "BF16") != 0;
}

static bool is_table(const tare_model_layers *self, const tare_tensor *tensor)
{
    static const char *const tables[] = {"*embed*",           "*_emb.*",     "emb.*",
                                         "*wte.weight",       "*wpe.weight", "*shared.weight",
                                         "*relative_*_bias*", "*_embd.*",    "token_types.*",
                                         "*attn_rel_b.*",     NULL};

    return tensor->rank == 2 && matches_any(tables, tensor->name) &&
           !bias_length(&self->model, tensor) &&
           !tare_pattern_matches("*embed_out.weight", tensor->name);
}

tare_tensor_role tare_role_of(const tare_model_layers *self, const tare_tensor *tensor)
{
    const tare_quant_options *options = &self->evaluation.bench.options;
    tare_scheme stored;

    if (tensor->rank < 2 || tensor->count == 0 ||
        (tensor->rank == 2 && !tare_tensor_is_readable(tensor) && tensor->sides[0] == 1))
        return TARE_ROLE_VECTOR;
    if (matches_any(options->exclude, tensor->name))
        return TARE_ROLE_EXCLUDED;
    if (tensor->rank > 2)
        return TARE_ROLE_NOT_A_MATRIX;
    if (is_table(self, tensor) && tensor != self->tied &&
        !matches_any(options->include, tensor->name))
        return TARE_ROLE_EMBEDDING;
    return (self->evaluation.is_quantized ? find_stored(&stored, tensor)
                                          : tare_tensor_is_readable(tensor))
               ? TARE_ROLE_LINEAR
               : TARE_ROLE_OTHER_TYPE;
}

/* The longest table is that of the tokens.  */
static const tare_tensor *find_tied(const tare_model_layers *self)
{
    static const char *const output_layers[] = {"*lm_head*",         "output.weight",
                                                "*embed_out.weight", "*proj_out.weight",
                                                "*decoder.weight",   NULL};
    const tare_tensor *tensor, *tokens = NULL;

    for (size_t i = 0; self->model.ties_output && (tensor = tare_table_at(&self->model.tensors, i));
         i++) {
        if (is_table(self, tensor) && !tare_pattern_matches("*wpe.weight", tensor->name) &&
            !strstr(tensor->name, "position") && (!tokens || tensor->sides[0] > tokens->sides[0]))
            tokens = tensor;
    }
    for (size_t i = 0; tokens && (tensor = tare_table_at(&self->model.tensors, i)); i++) {
        if (tensor->count == tokens->count && matches_any(output_layers, tensor->name))
            return NULL;
    }
    return tokens;
}

/* A quantized file is by default only timed as it is. */
static void choose_schemes(tare_model_layers *self)
{
    tare_quant_evaluation *evaluation = &self->evaluation;
    const tare_quant_options *options = &evaluation->bench.options;
    const tare_tensor *tensor;

    for (size_t i = 0; (tensor = tare_table_at(&self->model.tensors, i)); i++)
        evaluation->is_quantized |= tensor->has_blocks;
    evaluation->only_times = evaluation->is_quantized && !(options->schemes && *options->schemes) &&
                             options->max_error == 0;
    if (evaluation->only_times)
        evaluation->bench.schemes = TARE_ONLY(TARE_SCHEME_FP32);
}

/* A bias has a value for each output. A square matrix is taken to be stored as most others are. */
bool tare_is_transposed(const tare_model_layers *self, const tare_tensor *tensor)
{
    if (self->model.is_gguf)
        return false;
    return matches_any(self->evaluation.bench.options.transposed, tensor->name) ||
           (bias_length(&self->model, tensor) == tensor->sides[1] &&
            (tensor->sides[0] != tensor->sides[1] || self->squares_are_transposed));
}

static void find_convention(tare_model_layers *self)
{
    const tare_tensor *tensor;
    long votes = 0;

    for (size_t i = 0; (tensor = tare_table_at(&self->model.tensors, i)); i++) {
        size_t outputs = tensor->rank == 2 ? bias_length(&self->model, tensor) : 0;
        votes += outputs ? (outputs == tensor->sides[1]) - (outputs == tensor->sides[0]) : 0;
    }
    self->squares_are_transposed = votes > 0;
}

tare_status tare_name_tensor_in_error(tare_status status, const tare_tensor *tensor,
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

void tare_add_other_types(tare_buffer *text, const tare_model_layers *self)
{
    for (size_t i = 0; i < self->other_types.count && i < MOST_NAMED_TYPES; i++)
        tare_buffer_printf(text, "%s%.20s", i ? ", " : " tare cannot time ",
                           self->other_types.entries[i].key);
    tare_buffer_add(text, self->other_types.count ? "." : "");
}

static tare_status refuse_empty(const tare_model_layers *self, const char *path)
{
    tare_buffer types = {0};

    tare_add_other_types(&types, self);
    tare_set_error(
        "%s: none of its %zu tensors is a linear layer's matrix in a type that tare reads.%s%s",
        path, self->model.tensors.count, types.text ? types.text : "",
        self->roles[TARE_ROLE_EMBEDDING].tensors ? " Embedding tables count only if included."
                                                 : "");
    tare_buffer_clear(&types);
    return TARE_ERR_FORMAT;
}

tare_status tare_list_layers(tare_model_layers *self, const char *path)
{
    const tare_tensor *tensor;

    find_convention(self);
    choose_schemes(self);
    self->tied = find_tied(self);
    for (size_t i = 0; (tensor = tare_table_at(&self->model.tensors, i)); i++) {
        tare_tensor_counts *kind = &self->roles[tare_role_of(self, tensor)];
        kind->tensors++;
        kind->weights += (double)tensor->count;
        kind->largest =
            kind->largest && kind->largest->count >= tensor->count ? kind->largest : tensor;
        if (kind == &self->roles[TARE_ROLE_OTHER_TYPE])
            TARE_TRY(tare_table_put(&self->other_types, tensor->type, self, tare_keep));
        if (kind != &self->roles[TARE_ROLE_LINEAR])
            continue;

        tare_scheme stored = TARE_SCHEME_FP32;
        if (self->evaluation.is_quantized)
            find_stored(&stored, tensor);
        bool turned = tare_is_transposed(self, tensor);
        self->transposed += turned;
        TARE_TRY(tare_name_tensor_in_error(tare_evaluation_add(&self->evaluation, tensor->name,
                                                               tensor->sides[turned],
                                                               tensor->sides[!turned], stored),
                                           tensor, turned));
    }
    if (self->evaluation.layers.count == 0)
        return refuse_empty(self, path);
    qsort((void *)self->evaluation.layers.items, self->evaluation.layers.count, sizeof(void *),
          by_name);
    return TARE_OK;
}
