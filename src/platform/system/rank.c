#include "platform/system/rank.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "core/base/buffer.h"
#include "core/model/digest.h"

typedef struct launcher {
    const char *name, *rank, *size;
    const char *ids[3]; /* together, the same for all ranks and for no other job */
} launcher;

/* The innermost first, since srun may start torchrun, and mpiexec uses srun to reach each node. A
 * batch script has a SLURM_PROCID too, but no step. MPICH and Intel MPI give no id. */
static const launcher launchers[] = {
    {"torchrun", "RANK", "WORLD_SIZE", {"TORCHELASTIC_RUN_ID", "MASTER_ADDR", "MASTER_PORT"}},
    {"mpirun",
     "OMPI_COMM_WORLD_RANK",
     "OMPI_COMM_WORLD_SIZE",
     {"PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid"}},
    {"mpiexec", "PMI_RANK", "PMI_SIZE", {"SLURM_STEP_ID"}},
    {"srun", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", {"SLURM_STEP_ID"}},
};

static long read_number(const char *name)
{
    const char *text = getenv(name);
    size_t digits = text ? strspn(text, "0123456789") : 0;

    return digits > 0 && digits < 10 && !text[digits] ? strtol(text, NULL, 10) : -1;
}

/* An outer launcher that started several processes wins over an inner one that started one. */
static const launcher *find_launcher(tare_job *out)
{
    const launcher *found = NULL;

    *out = (tare_job)TARE_JOB_INIT;
    for (const launcher *each = launchers; each < launchers + TARE_COUNT_OF(launchers); each++) {
        long rank = read_number(each->rank), size = read_number(each->size);
        if (rank >= 0 && rank < size && out->rank_count <= 1 && (size_t)size > out->rank_count) {
            out->rank = (size_t)rank;
            out->rank_count = (size_t)size;
            found = each;
        }
    }
    return found;
}

static void digest_variable(tare_digest *digest, const char *name)
{
    const char *text = name ? getenv(name) : NULL;

    tare_digest_add(digest, text ? text : "", text ? strlen(text) + 1 : 1);
}

static tare_id id_of(const launcher *source, size_t size)
{
    const char *error_file = getenv("TORCHELASTIC_ERROR_FILE");
    const char *attempt = error_file ? strstr(error_file, "/attempt_") : NULL;
    tare_digest digest = {0};

    for (size_t i = 0; i < TARE_COUNT_OF(source->ids); i++)
        digest_variable(&digest, source->ids[i]);
    digest_variable(&digest, source->size);
    digest_variable(&digest, "SLURM_JOB_ID");
    /* Each host counts its own restarts. torchrun's own id is "none" by default, but on one host
     * its folder is new each time. */
    if (read_number("LOCAL_WORLD_SIZE") == (long)size) {
        digest_variable(&digest, "TORCHELASTIC_RESTART_COUNT");
        tare_digest_add(&digest, attempt ? error_file : "",
                        attempt ? (size_t)(attempt - error_file) : 0);
    }
    return tare_digest_id(digest);
}

tare_status tare_record_rank(tare_run *run)
{
    tare_job job;
    const launcher *source = find_launcher(&job);
    if (!source || tare_run_job(run))
        return TARE_OK;

    const char *given = getenv("TARE_JOB_ID");
    tare_id id = id_of(source, job.rank_count);
    job.id = given && *given ? given : id.text;
    TARE_TRY(tare_map_set(tare_run_metadata(run), "launcher", source->name));
    return tare_run_set_job(run, &job);
}

tare_status tare_path_for_rank(char **out, const char *path)
{
    static const char placeholder[] = "{rank}";
    tare_buffer name = {0};
    struct stat facts;
    tare_job job;
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(path);

    const char *mark = strstr(path, placeholder), *file = basename(path), *dot = strrchr(file, '.');
    bool is_stream =
        strncmp(path, "/dev/std", 8) == 0 || (stat(path, &facts) == 0 && !S_ISREG(facts.st_mode));
    dot = dot && dot > file ? dot : strchr(file, '\0');
    find_launcher(&job);
    if (mark)
        tare_buffer_printf(&name, "%.*s%zu%s", (int)(mark - path), path, job.rank,
                           mark + strlen(placeholder));
    else if (job.rank_count > 1 && !is_stream)
        tare_buffer_printf(&name, "%.*s.rank%zu%s", (int)(dot - path), path, job.rank, dot);
    else
        tare_buffer_add(&name, path);
    return tare_buffer_finish(out, &name);
}
