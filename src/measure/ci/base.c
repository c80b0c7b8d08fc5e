#include "measure/ci/base.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/number.h"
#include "core/json/json.h"
#include "measure/git/revision.h"

enum {
    LARGEST_EVENT = 64 << 20
};

/* What a CI service says of this job. What it does not say is NULL. */
typedef struct ci_job {
    bool may_fetch;
    const char *target_branch, *base_commit; /* of a pull request */
    const char *head_commit; /* of a pull request whose trial merge may be what is checked out */
    const char *default_branch, *branch, *commit_before;
} ci_job;

typedef struct base_search {
    tare_repository *repository;
    ci_job job;
    tare_labelled_revision *found;
} base_search;

static const char *variable(const char *name)
{
    const char *value = getenv(name);

    return value && *value ? value : NULL;
}

static ci_job read_gitlab(void)
{
    const char *merged_into = variable("CI_MERGE_REQUEST_TARGET_BRANCH_SHA");

    return (ci_job){true,
                    variable("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"),
                    merged_into ? merged_into : variable("CI_MERGE_REQUEST_DIFF_BASE_SHA"),
                    .default_branch = variable("CI_DEFAULT_BRANCH"),
                    variable("CI_COMMIT_BRANCH"),
                    variable("CI_COMMIT_BEFORE_SHA")};
}

static ci_job read_github(const tare_json *event)
{
    const tare_json *request = tare_json_get(event, "pull_request"),
                    *queue = tare_json_get(event, "merge_group");

    return (ci_job){true,
                    variable("GITHUB_BASE_REF"),
                    tare_json_get_text(queue, "base_sha"),
                    tare_json_get_text(tare_json_get(request, "head"), "sha"),
                    tare_json_get_text(tare_json_get(event, "repository"), "default_branch"),
                    variable("GITHUB_REF_NAME"),
                    tare_json_get_text(event, "before")};
}

static tare_status load_event(tare_json **out, const char *path)
{
    tare_buffer text = {0};
    tare_status status = tare_file_read(&text, path, LARGEST_EVENT);

    if (status == TARE_OK &&
        (status = tare_json_parse(out, text.text, text.length, TARE_JSON_MOST_DEPTH)) != TARE_OK)
        tare_set_error("%s: %s", path, tare_last_error());
    tare_buffer_clear(&text);
    return status;
}

static bool has(const base_search *self, const char *revision)
{
    tare_commit_id commit;

    return tare_repository_look_up(&commit, self->repository, self->repository->top.text,
                                   revision) == TARE_OK;
}

/* A full clone must stay one, so only a shallow one gets the `depth`. `other` may be NULL. */
static tare_status fetch(const base_search *self, const char *depth, const char *wanted,
                         const char *other)
{
    tare_status status = TARE_GIT(NULL, self->repository, self->repository->top.text, "fetch",
                                  "--no-tags", "--no-recurse-submodules", "--quiet",
                                  tare_is_shallow(self->repository) ? depth : "--quiet", "--",
                                  "origin", wanted, other);

    if (status == TARE_ERR_SYSTEM)
        tare_set_error(
            "the clone lacks the base, and fetching it failed. Check out the whole history. %s",
            tare_last_error());
    return status;
}

static tare_status take_commit(const base_search *self, const char *commit, const char *label)
{
    tare_format(self->found->revision, sizeof self->found->revision, "%s", commit);
    tare_format(self->found->label, sizeof self->found->label, "%s", label);
    return self->job.may_fetch && !has(self, commit) ? fetch(self, "--depth=1", commit, NULL)
                                                     : TARE_OK;
}

/* From the commit's own text, which has them in a shallow clone too. One that it lacks is empty. */
static tare_status read_parents(tare_commit_id out[2], const base_search *self)
{
    tare_buffer text = {0};
    TARE_TRY(TARE_GIT(&text, self->repository, self->repository->top.text, "cat-file", "commit",
                      "HEAD"));

    char *rest = strchrnul(text.text, '\n');
    for (size_t i = 0; i < 2; i++) {
        bool has_one = strncmp(rest, "\nparent ", strlen("\nparent ")) == 0;
        rest += has_one ? strlen("\nparent ") : 0;
        size_t length = has_one ? strcspn(rest, "\n") : 0;
        tare_format(out[i].text, sizeof out[i].text, "%.*s", (int)length, rest);
        rest += length;
    }
    tare_buffer_clear(&text);
    return TARE_OK;
}

static tare_status fetch_merge_base(tare_commit_id *out, const base_search *self,
                                    const char *branch, const char *head)
{
    static const char *const depths[] = {"--depth=50", "--depth=1000", "--unshallow"};
    tare_path remote = tare_join("refs/remotes/origin", branch), refspec;
    tare_status status = tare_find_merge_base(out, self->repository, remote.text, head);

    tare_format(refspec.text, sizeof refspec.text, "+refs/heads/%s:%s", branch, remote.text);
    for (size_t i = 0; status == TARE_ERR_ARGUMENT && i < TARE_COUNT_OF(depths); i++) {
        TARE_TRY(
            fetch(self, depths[i], refspec.text, tare_is_shallow(self->repository) ? head : NULL));
        status = tare_find_merge_base(out, self->repository, remote.text, head);
    }
    return status;
}

static bool has_edits(const base_search *self)
{
    tare_buffer changes = {0};
    bool has_any = TARE_GIT(&changes, self->repository, self->repository->top.text,
                            "--no-optional-locks", "-c", "core.fsmonitor=false", "status",
                            "--porcelain", "--untracked-files=no") == TARE_OK &&
                   *changes.text;

    tare_buffer_clear(&changes);
    return has_any;
}

/* With nothing beyond the base, the change to judge is the latest commit. But a pull request's job
 * has then checked out the wrong thing, as pull_request_target does by default. */
static tare_status take_merge_base(const base_search *self, const char *branch, bool is_remote)
{
    tare_commit_id head, base, parents[2];
    char label[sizeof self->found->label];
    TARE_TRY(tare_resolve_revision(&head, self->repository, "HEAD"));
    TARE_TRY(is_remote ? fetch_merge_base(&base, self, branch, head.text)
                       : tare_find_merge_base(&base, self->repository, branch, "HEAD"));

    tare_format(label, sizeof label, "the merge base with %s", branch);
    if (strcmp(base.text, head.text) != 0 || has_edits(self))
        return take_commit(self, base.text, label);
    if (self->job.target_branch)
        return tare_fail(
            TARE_ERR_ARGUMENT,
            "what is checked out has nothing that %.100s lacks. Check out the pull request",
            branch);
    TARE_TRY(read_parents(parents, self));
    return *parents[0].text ? take_commit(self, parents[0].text, "the previous commit")
                            : take_commit(self, base.text, label);
}

static tare_status guess_main_branch(const base_search *self)
{
    static const char *const usual[] = {"origin/HEAD", "origin/main", "origin/master", "main",
                                        "master"};

    for (size_t i = 0; i < TARE_COUNT_OF(usual); i++) {
        if (has(self, usual[i]))
            return take_merge_base(self, usual[i], false);
    }
    return tare_fail(TARE_ERR_ARGUMENT, "there is no branch main or master to compare with: name "
                                        "one with \"base\" in tare.json, or with --base");
}

static tare_status search(const base_search *self, const char *main_branch)
{
    const ci_job *job = &self->job;
    const char *branch = job->target_branch ? job->target_branch
                         : main_branch      ? main_branch
                                            : job->default_branch;
    tare_commit_id parents[2];
    TARE_TRY(read_parents(parents, self));

    if (job->base_commit)
        return take_commit(self, job->base_commit, "the base");
    /* The event's own base may be older than what the trial merge was made with. */
    if (job->head_commit && strcmp(parents[1].text, job->head_commit) == 0)
        return take_commit(self, parents[0].text, branch ? branch : "the base");
    if (!branch)
        return guess_main_branch(self);
    if (!job->target_branch && job->branch && strcmp(job->branch, branch) == 0 &&
        job->commit_before && job->commit_before[strspn(job->commit_before, "0")])
        return take_commit(self, job->commit_before, "the commit before the push");

    tare_path remote = tare_join("origin", branch);
    return take_merge_base(self, !job->may_fetch && has(self, remote.text) ? remote.text : branch,
                           job->may_fetch);
}

tare_status tare_find_base(tare_labelled_revision *out, tare_repository *repository,
                           const char *main_branch)
{
    base_search self = {repository, .found = out};
    tare_json *event = NULL;

    if (variable("GITHUB_ACTIONS") && variable("GITHUB_EVENT_PATH"))
        TARE_TRY(load_event(&event, variable("GITHUB_EVENT_PATH")));
    if (variable("GITHUB_ACTIONS") || variable("GITLAB_CI"))
        self.job = variable("GITHUB_ACTIONS") ? read_github(event) : read_gitlab();

    tare_status status = search(&self, main_branch);
    tare_json_free(event);
    return status;
}
