#include "measure/git/revision.h"

#include <string.h>

#include "core/base/number.h"

#define UNSHALLOW "this clone is shallow. Run 'git fetch --unshallow'"

bool tare_is_shallow(tare_repository *repository)
{
    tare_buffer answer = {0};
    bool is_shallow = TARE_GIT(&answer, repository, repository->top.text, "rev-parse",
                               "--is-shallow-repository") == TARE_OK &&
                      *answer.text == 't';

    tare_buffer_clear(&answer);
    return is_shallow;
}

/* CI checks out a detached head, so a branch is often there only as a remote's. */
static tare_path find_remote_branch(tare_repository *repository, const char *branch)
{
    tare_buffer names = {0};
    tare_path found = {""};

    if (TARE_GIT(&names, repository, repository->top.text, "for-each-ref",
                 "--format=%(refname:short)", tare_join("refs/remotes/*", branch).text) == TARE_OK)
        tare_format(found.text, sizeof found.text, "%.*s", (int)strcspn(names.text, "\n"),
                    names.text);
    tare_buffer_clear(&names);
    return found;
}

static tare_status explain_absence(tare_repository *repository, const char *revision)
{
    const char *top = repository->top.text, *steps = revision + strcspn(revision, "~^");
    tare_commit_id commit;
    char name[256];

    tare_format(name, sizeof name, "%.*s", (int)(steps - revision), revision);
    tare_path remote = find_remote_branch(repository, name);
    bool has_name = tare_repository_look_up(&commit, repository, top, name) == TARE_OK;
    bool is_shallow = tare_is_shallow(repository);

    tare_set_error("'%.200s' is not a commit in %s", revision, top);
    if (!has_name && *remote.text)
        tare_set_error("%s, which has no branch '%s' of its own. Name '%s%.40s'", tare_last_error(),
                       name, remote.text, steps);
    else if (is_shallow)
        tare_set_error("%s, perhaps since " UNSHALLOW "%s", tare_last_error(),
                       has_name ? "" : ", or fetch that revision");
    return TARE_ERR_ARGUMENT;
}

tare_status tare_resolve_revision(tare_commit_id *out, tare_repository *repository,
                                  const char *revision)
{
    tare_status status = tare_repository_look_up(out, repository, repository->top.text, revision);

    return status == TARE_ERR_NOT_FOUND ? explain_absence(repository, revision) : status;
}

static tare_status merge_base_of(tare_commit_id *out, tare_commit_id ids[2],
                                 tare_repository *repository, const char *one, const char *other)
{
    TARE_TRY(tare_resolve_revision(&ids[0], repository, one));
    TARE_TRY(tare_resolve_revision(&ids[1], repository, other));

    tare_status status =
        tare_git_commit(out, repository, repository->top.text,
                        (const char *const[]){"git", "merge-base", ids[0].text, ids[1].text, NULL});
    if (status != TARE_ERR_NOT_FOUND)
        return status;
    if (tare_is_shallow(repository))
        return tare_fail(
            TARE_ERR_ARGUMENT,
            "the history that joins '%.100s' and '%.100s' is missing, since " UNSHALLOW, one,
            other);
    return tare_fail(TARE_ERR_ARGUMENT, "'%.100s' and '%.100s' have no history in common", one,
                     other);
}

tare_status tare_find_merge_base(tare_commit_id *out, tare_repository *repository, const char *one,
                                 const char *other)
{
    tare_commit_id ids[2];

    return merge_base_of(out, ids, repository, one, other);
}

tare_status tare_require_ancestor(tare_commit_id out[2], tare_repository *repository,
                                  const char *older, const char *newer)
{
    tare_commit_id base;
    TARE_TRY(merge_base_of(&base, out, repository, older, newer));

    if (strcmp(base.text, out[0].text) == 0)
        return TARE_OK;
    if (strcmp(base.text, out[1].text) == 0)
        return tare_fail(TARE_ERR_ARGUMENT,
                         "'%.100s' is not an ancestor of '%.100s': name the older commit first",
                         older, newer);
    return tare_fail(TARE_ERR_ARGUMENT,
                     "'%.100s' is not an ancestor of '%.100s'. Their merge base is %.10s", older,
                     newer, base.text);
}
