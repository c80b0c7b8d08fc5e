/* tare merge */
#include "options/sampling.h"
#include "verbs/data/run_list.h"

/* A rank whose file is broken then counts as missing. */
static tare_status take(void *ranks, const tare_found_run *found)
{
    if (!found->error)
        return run_list_add(ranks, found->run);
    print_warning(found->error);
    return TARE_OK;
}

static int merge_main(int argc, char **argv)
{
    output_settings output = {0};
    save_settings saving = {0};
    word_list files = parse_options(&merge_verb, (void *[]){&output, &saving}, argc, argv);
    if (files.count == 0)
        usage_error(&merge_verb, "name the ranks' files, or their folder");
    if (begin_measurement(&output, &saving) != EXIT_DONE)
        return EXIT_ERROR;

    tare_status status = TARE_OK;
    tare_run *run = NULL;
    run_list ranks = {0};
    for (size_t i = 0; status == TARE_OK && i < files.count; i++)
        status = tare_runs_load(path_of(files.words[i]), NULL, take, &ranks);
    if (status == TARE_OK)
        status = tare_merge_ranks(&run, (const tare_run *const *)ranks.runs, ranks.count);

    int result =
        status == TARE_OK ? finish_measurement(run, status, &output, &saving) : exit_for(status);
    if (result == EXIT_DONE && (has_failed_point(run) || tare_run_point_count(run) == 0))
        result = EXIT_UNDECIDED;
    tare_run_free(run);
    run_list_clear(&ranks);
    return result;
}

const verb merge_verb = {
    .name = "merge",
    .operands = "FILE|FOLDER...",
    .summary = "Merge the ranks of distributed jobs, and find the straggler",
    .description = "Lines up the runs that ranks wrote under torchrun, mpirun or srun, step by "
                   "step. It gives the job's throughput, in which each step is as slow as its "
                   "slowest rank, the imbalance and the straggler. Jobs of several sizes also give "
                   "the scaling efficiency. Exits with 3 if a rank is missing.",
    .example = "tare merge train.rank*.json --html job.html",
    .groups = {&output_options, &save_options},
    .main = merge_main,
};
