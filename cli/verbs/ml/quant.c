/* tare quant */
#include <stdlib.h>
#include <string.h>

#include "options/sampling.h"
#include "terminal/progress.h"
#include "verbs/ml/quant_text.h"

typedef struct quant_settings {
    const char *shape, *cache, *kernels, *name;
    long batch, threads, group_size;
    double max_time_s, max_error;
    bool per_layer;
    word_list schemes, include, exclude, transposed;
} quant_settings;

#define AT(member) offsetof(quant_settings, member)

static const option_group measuring_options = {
    "Measuring",
    (const option_spec[]){
        {"shape", 's', "ROWSxCOLS", OPTION_TEXT, AT(shape),
         "Use a Gaussian matrix of so many outputs and inputs, in place of a model."},
        {"scheme", 0, "NAME", OPTION_LIST, AT(schemes),
         "Run only this beside fp32: one of the ten, or q8_0, q6_k, q5_0, q4_k, q4_0 or mxfp4. May "
         "be repeated."},
        {"batch", 'b', "N", OPTION_POSITIVE, AT(batch),
         "Multiply by N rows of inputs, or tokens. The default is 1."},
        {"threads", 'j', "N", OPTION_POSITIVE, AT(threads), "Use N threads. The default is 1."},
        {"cache", 0, "cold|hot", OPTION_TEXT, AT(cache),
         "Whether the weights come from memory, as in a large model (the default), or are reused."},
        {"max-error", 'e', "SHARE", OPTION_FRACTION, AT(max_error),
         "Recommend for each layer the fastest scheme within this output error, as in 2%."},
        {"max-time", 't', "DURATION", OPTION_SECONDS, AT(max_time_s),
         "Time each shape for this long. The default is 2 seconds."},
        {"group-size", 0, "N", OPTION_POSITIVE, AT(group_size),
         "Give group_wise a scale for each N weights: a multiple of 32, which is the default."},
        {"kernels", 0, "NAME", OPTION_TEXT, AT(kernels),
         "Use avx512, avx2, neon or portable kernels. The default is the best that run here."},
        {"name", 'n', "NAME", OPTION_TEXT, AT(name), "Call the results NAME."},
        {0},
    },
};

static const option_group model_options = {
    "Models",
    (const option_spec[]){
        {"per-layer", 0, NULL, OPTION_FLAG, AT(per_layer),
         "Show every scheme for every layer too."},
        {"include", 0, "PATTERN", OPTION_LIST, AT(include),
         "Count these embedding tables too, such as one that is also the output layer. A pattern "
         "has * and ?. May be repeated."},
        {"exclude", 0, "PATTERN", OPTION_LIST, AT(exclude),
         "Leave out these tensors. May be repeated."},
        {"transposed", 0, "PATTERN", OPTION_LIST, AT(transposed),
         "These are stored as inputs x outputs. Only needed where no bias shows it. May be "
         "repeated."},
        {0},
    },
};

static void read_shape(size_t sides[2], const char *text)
{
    const char *cursor = text;

    for (int i = 0; i < 2; i++) {
        size_t digits = strspn(cursor, "0123456789");
        if (digits == 0 || digits > 18 ||
            (i == 0 ? (cursor[digits] | 0x20) != 'x' : cursor[digits] != '\0'))
            usage_error(&quant_verb, "--shape takes ROWSxCOLS, as in 4096x4096, not '%s'", text);
        sides[i] = strtoul(cursor, NULL, 10);
        cursor += digits + 1;
    }
}

static tare_quant_options plan(const quant_settings *settings)
{
    bool hot = settings->cache && strcmp(settings->cache, "hot") == 0;

    if (settings->cache && !hot && strcmp(settings->cache, "cold") != 0)
        usage_error(&quant_verb, "--cache takes cold or hot, not '%s'", settings->cache);
    if (settings->max_error == 0)
        usage_error(&quant_verb, "--max-error must be above zero");
    return (tare_quant_options){.size = sizeof(tare_quant_options),
                                .batch = (size_t)settings->batch,
                                .threads = (size_t)settings->threads,
                                .kernels = settings->kernels,
                                .group_size = (size_t)settings->group_size,
                                .cache = hot ? TARE_CACHE_WARM : TARE_CACHE_COLD,
                                .max_time_s = settings->max_time_s,
                                .max_error = isnan(settings->max_error) ? 0 : settings->max_error,
                                .name = settings->name,
                                .per_layer = settings->per_layer,
                                .include = settings->include.words,
                                .exclude = settings->exclude.words,
                                .transposed = settings->transposed.words,
                                .schemes = settings->schemes.words};
}

static int quant_main(int argc, char **argv)
{
    quant_settings settings = {.max_error = NAN};
    text_settings text = {0};
    output_settings output = {0};
    save_settings saving = {0};
    word_list paths = parse_options(
        &quant_verb, (void *[]){&settings, &settings, &text, &output, &saving}, argc, argv);
    tare_quant_options options = plan(&settings);
    size_t sides[2] = {0};
    if (paths.count != (settings.shape ? 0 : 1))
        usage_error(&quant_verb, "give either one model, or --shape");
    if (settings.shape)
        read_shape(sides, settings.shape);
    check_text_options(&text, &options, settings.shape || settings.cache);
    if (begin_measurement(&output, &saving) != EXIT_DONE)
        return EXIT_ERROR;

    if (text.file)
        return evaluate_on_text(paths.words[0], &text, &options, &output, &saving);

    tare_run *run;
    tare_status status = tare_run_new(&run);
    options.progress = progress_begin(true);
    if (status == TARE_OK)
        status = settings.shape ? tare_compare_schemes(run, sides[0], sides[1], &options)
                                : tare_compare_schemes_on_model(run, paths.words[0], &options);

    int result = finish_measurement(run, status, &output, &saving);
    tare_run_free(run);
    return result;
}

const verb quant_verb = {
    .name = "quant",
    .operands = "[MODEL]",
    .summary = "Measure the speed, size and damage of quantization schemes",
    .description =
        "Runs fp32 and each scheme in turns on this CPU, and reports the time, "
        "speed-up, share of the memory bandwidth, size and output error of the matrix "
        "products. MODEL is a safetensors or GGUF file, the index of a sharded one, or a folder "
        "that holds either. "
        "With --text it runs the whole model instead, and reports the damage to its outputs.",
    .example = "tare quant HuggingFaceTB/SmolLM2-135M --text notes.txt --max-damage 0.05",
    .groups = {&measuring_options, &model_options, &text_options, &output_options, &save_options},
    .main = quant_main,
};
