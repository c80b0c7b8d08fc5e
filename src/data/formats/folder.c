/* The Runs of a file or a folder. A calibrax store is a folder with runs/ID.json,
 * baselines/main.json and perhaps config.json. That of asv has benchmarks.json, and a folder for
 * each machine with its machine.json. */
#include "data/formats/folder.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "core/base/number.h"
#include "data/formats/config.h"
#include "data/formats/source.h"
#include "data/formats/text.h"

typedef struct walk {
    const tare_read_options *options;
    tare_found_sink *sink;
    void *context;
    char path[PATH_MAX]; /* of the current file */
    tare_rules *config;
    tare_run *baseline;
    bool has_seen_baseline;
    size_t found;
} walk;

bool tare_is_folder(const char *path)
{
    struct stat facts;

    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

/* Returns whether there is such a file. Pipes and devices could block for ever, and do not count.
 */
static bool turn_to(walk *state, const char *folder, const char *name)
{
    struct stat facts;
    const char *slash = tare_ends_with(folder, "/") ? "" : "/";

    return tare_format(state->path, PATH_MAX, "%s%s%s", folder, slash, name) < PATH_MAX &&
           stat(state->path, &facts) == 0 && S_ISREG(facts.st_mode);
}

/* A file that cannot be read is reported, and the walk goes on. */
static tare_status report(walk *state, tare_status status)
{
    char error[TARE_ERROR_SIZE];
    tare_run *none = NULL;

    if (status != TARE_ERR_FORMAT && status != TARE_ERR_SYSTEM)
        return status;
    state->found++;
    tare_format(error, sizeof error, "%s", tare_last_error());
    return state->sink(state->context, &(tare_found_run){.error = error, .path = state->path},
                       &none);
}

static tare_status pass_on(void *context, tare_run **run)
{
    walk *state = context;
    const tare_metric_def *def;
    tare_found_run found = {.run = *run, .path = state->path};

    for (size_t i = 0; state->config && (def = tare_table_at(&state->config->metric_defs, i));
         i++) {
        if (!tare_run_metric_def(*run, def->name))
            TARE_TRY(tare_run_define_metric(*run, def));
    }
    found.is_baseline =
        state->baseline && !state->has_seen_baseline &&
        strcmp(tare_run_get_info(*run)->id, tare_run_get_info(state->baseline)->id) == 0;
    state->has_seen_baseline |= found.is_baseline;
    state->found++;
    return state->sink(state->context, &found, run);
}

static tare_status read_file(walk *state, bool is_in_folder)
{
    tare_source source;
    tare_status status = tare_source_open(&source, state->path, state->options);

    if (status == TARE_OK)
        status = tare_source_read(&source, pass_on, state);
    tare_source_close(&source);
    return is_in_folder && !source.sink_failed ? report(state, status) : status;
}

static int by_name(const struct dirent **a, const struct dirent **b)
{
    return strverscmp((*a)->d_name, (*b)->d_name);
}

typedef tare_status visitor(walk *state, const char *folder, const char *name);

static tare_status visit_each(walk *state, const char *folder, visitor *visit)
{
    struct dirent **names;
    int count = scandir(folder, &names, NULL, by_name);
    if (count < 0)
        return tare_fail(TARE_ERR_SYSTEM, "%s: cannot list: %s", folder, strerror(errno));

    tare_status status = TARE_OK;
    for (int i = 0; i < count; i++) {
        if (status == TARE_OK && *names[i]->d_name != '.')
            status = visit(state, folder, names[i]->d_name);
        free(names[i]);
    }
    free(names);
    return status;
}

static tare_status read_any(walk *state, const char *folder, const char *name)
{
    if (strcmp(name, "machine.json") == 0 && turn_to(state, folder, "../benchmarks.json"))
        return TARE_OK;
    return turn_to(state, folder, name) ? read_file(state, true) : TARE_OK;
}

static tare_status read_json(walk *state, const char *folder, const char *name)
{
    return tare_ends_with(name, ".json") ? read_any(state, folder, name) : TARE_OK;
}

static tare_status read_machine(walk *state, const char *folder, const char *name)
{
    char own[PATH_MAX];

    turn_to(state, folder, name);
    memcpy(own, state->path, sizeof own);
    return turn_to(state, own, "machine.json") ? visit_each(state, own, read_json) : TARE_OK;
}

static tare_status read_files(walk *state, const char *folder)
{
    if (turn_to(state, folder, "benchmarks.json"))
        TARE_TRY(visit_each(state, folder, read_machine));
    return state->found ? TARE_OK : visit_each(state, folder, read_any);
}

static tare_status read_store(walk *state, const char *store, const char *runs)
{
    if (turn_to(state, store, "config.json"))
        TARE_TRY(report(state, tare_config_load_definitions(&state->config, state->path)));
    if (turn_to(state, store, "baselines/main.json"))
        TARE_TRY(report(state, tare_run_load(&state->baseline, state->path)));
    TARE_TRY(visit_each(state, runs, read_json));
    /* The baseline is a copy, which outlives its Run. */
    if (state->baseline && !state->has_seen_baseline &&
        turn_to(state, store, "baselines/main.json"))
        return read_file(state, true);
    return TARE_OK;
}

tare_status tare_folder_read(const char *path, const tare_read_options *options,
                             tare_found_sink *sink, void *context)
{
    walk state = {.options = options, .sink = sink, .context = context};
    char runs[PATH_MAX];

    turn_to(&state, path, "runs");
    memcpy(runs, state.path, sizeof runs);
    tare_status status =
        tare_is_folder(runs) ? read_store(&state, path, runs) : read_files(&state, path);
    tare_rules_free(state.config);
    tare_run_free(state.baseline);
    if (status == TARE_OK && state.found == 0)
        return tare_fail(TARE_ERR_FORMAT, "%s: the folder holds no results", path);
    return status;
}

typedef struct caller {
    tare_run_callback *callback;
    void *context;
} caller;

static tare_status call_back(void *context, const tare_found_run *found, tare_run **run)
{
    const caller *own = context;

    (void)run;
    return own->callback(own->context, found);
}

tare_status tare_runs_load(const char *path, const tare_read_options *options,
                           tare_run_callback *callback, void *context)
{
    caller own = {callback, context};
    walk state = {.options = options, .sink = call_back, .context = &own};
    TARE_REQUIRE(path);
    TARE_REQUIRE(callback);

    if (tare_is_folder(path))
        return tare_folder_read(path, options, call_back, &own);
    if (tare_format(state.path, sizeof state.path, "%s", path) >= PATH_MAX)
        return tare_fail(TARE_ERR_SYSTEM, "%.100s…: the path is too long", path);
    return read_file(&state, false);
}
