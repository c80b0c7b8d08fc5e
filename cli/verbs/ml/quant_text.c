#include "verbs/ml/quant_text.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "arena.h"

#define AT(member) offsetof(text_settings, member)

const option_group text_options = {
    "The whole model, with PyTorch and transformers",
    (const option_spec[]){
        {"text", 0, "FILE", OPTION_TEXT, AT(file),
         "Run MODEL, a folder or a name on the Hugging Face hub, on this text. The default schemes "
         "are GGUF's six."},
        {"tokens", 0, "N", OPTION_TEXT, AT(tokens),
         "Use about N tokens of the text. The default is 2048."},
        {"max-damage", 0, "KL", OPTION_TEXT, AT(max_damage),
         "Choose a scheme for each layer, within this KL divergence, or 1 less the cosine "
         "similarity."},
        {"max-size", 0, "SIZE", OPTION_TEXT, AT(max_size),
         "Choose one within this size, as in 200MB or 40%."},
        {"plan", 0, "FILE", OPTION_TEXT, AT(plan),
         "Save that choice, for tare.quantization.quantize."},
        {"generate", 0, "N", OPTION_TEXT, AT(generate),
         "Time generating N tokens, in place of reading 256."},
        {0},
    },
};

/* Exits with a message if the package is missing, where -m would only name a module. */
static const char script[] = "import importlib.util, runpy, sys\n"
                             "del sys.path[:sys.path[0] == '']\n"
                             "if not importlib.util.find_spec('tare'):\n"
                             "    sys.exit(f\"tare: error: --text needs Python packages: run "
                             "'{sys.executable} -m pip install tarebench torch transformers'\")\n"
                             "runpy.run_module('tare.quantization', run_name='__main__')\n";

void check_text_options(const text_settings *text, const tare_quant_options *options,
                        bool has_other_options)
{
    if (!text->file &&
        (text->tokens || text->max_damage || text->max_size || text->plan || text->generate))
        usage_error(&quant_verb,
                    "--tokens, --max-damage, --max-size, --plan and --generate need --text");
    if (text->file && (has_other_options || options->batch || options->kernels ||
                       options->group_size || options->max_error > 0 || options->per_layer ||
                       options->include || options->exclude || options->transposed))
        usage_error(&quant_verb, "of the options for matrices, --text takes only --scheme, "
                                 "--threads, --max-time and --name");
}

/* The package installs the command beside its interpreter. */
static const char *find_python(void)
{
    char own[PATH_MAX];

    if (!realpath("/proc/self/exe", own))
        return "python3";
    const char *beside = arena_printf("%.*s/python", (int)(strrchr(own, '/') - own), own);
    return access(beside, X_OK) == 0 ? beside : "python3";
}

static const char **add_option(const char **next, const char *name, const char *value)
{
    if (value)
        *next++ = arena_printf("--%s=%s", name, value);
    return next;
}

static const char **command_for(const char *model, const text_settings *text,
                                const tare_quant_options *options)
{
    size_t schemes = 0;
    while (options->schemes && options->schemes[schemes])
        schemes++;
    const char **words = arena_allocate(schemes + 20, sizeof(char *)), **next = words;

    *next++ = find_python();
    *next++ = "-c";
    *next++ = script;
    *next++ = "--json";
    for (const option_spec *spec = text_options.options + 1; spec->name; spec++)
        next =
            add_option(next, spec->name, *(const char *const *)((const char *)text + spec->offset));
    for (size_t i = 0; i < schemes; i++)
        next = add_option(next, "scheme", options->schemes[i]);
    next = add_option(next, "name", options->name);
    next = add_option(next, "threads",
                      options->threads ? arena_printf("%zu", options->threads) : NULL);
    next = add_option(next, "max-time",
                      options->max_time_s > 0 ? arena_printf("%g", options->max_time_s) : NULL);
    *next++ = "--";
    *next++ = model;
    *next = text->file;
    return words;
}

/* Returns its wait status, or -1. It ends if this process does. */
static int run_into(int descriptor, const char **words)
{
    pid_t child = descriptor < 0 ? -1 : fork();
    int status = -1;

    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(descriptor, STDOUT_FILENO);
        execvp(words[0], (char *const *)words);
        _Exit(print_error(arena_printf("--text needs Python, with 'pip install tarebench torch "
                                       "transformers': cannot run %s: %s",
                                       words[0], strerror(errno))));
    }
    if (child > 0)
        waitpid(child, &status, 0);
    return status;
}

int evaluate_on_text(const char *model, const text_settings *text,
                     const tare_quant_options *options, const output_settings *output,
                     const save_settings *saving)
{
    int descriptor = memfd_create("run", MFD_CLOEXEC),
        ended = run_into(descriptor, command_for(model, text, options));
    if (ended == -1)
        return print_error(arena_printf("cannot start Python: %s", strerror(errno)));
    if (WIFSIGNALED(ended))
        return print_error(
            arena_printf("Python ended with the signal '%s'. Was there enough memory?",
                         strsignal(WTERMSIG(ended))));

    size_t length = (size_t)lseek(descriptor, 0, SEEK_END);
    char *json = arena_allocate(length + 1, 1);
    if (length == 0 || pread(descriptor, json, length, 0) < 0)
        return EXIT_ERROR; /* it has said why */

    tare_run *run;
    tare_status status = tare_run_from_json(&run, json, length, "Python's output");
    int result =
        status == TARE_OK ? finish_measurement(run, status, output, saving) : exit_for(status);
    tare_run_free(run);
    return ended == 0 ? result : EXIT_ERROR;
}
