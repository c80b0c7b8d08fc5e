/* tare quant --text, which has the Python package run the model. */
#ifndef CLI_VERBS_ML_QUANT_TEXT_H
#define CLI_VERBS_ML_QUANT_TEXT_H

#include "options/sampling.h"

typedef struct text_settings {
    const char *file, *tokens, *max_damage, *max_size, *plan, *generate;
} text_settings;

extern const option_group text_options;

/* Exits if an option would have no effect. */
void check_text_options(const text_settings *text, const tare_quant_options *options,
                        bool has_other_options);

/* Returns the exit status. */
int evaluate_on_text(const char *model, const text_settings *text,
                     const tare_quant_options *options, const output_settings *output,
                     const save_settings *saving);

#endif
