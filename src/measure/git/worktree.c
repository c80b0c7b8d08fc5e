#include "measure/git/worktree.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/number.h"
#include "core/base/unit.h"
#include "platform/system/copy.h"

enum {
    DEEPEST_SUBMODULE = 16,
    SHA1_DIGITS = 40
};
static const double most_bytes = 0x1p33;

typedef struct worktree {
    tare_repository *repository;
    tare_list *warnings;
    double copied_bytes;
    int depth;
} worktree;

/* A removed submodule's repository still names its working tree, and git would fail on that. */
#define ASK(out, self, folder, ...) \
    TARE_GIT(out, (self)->repository, folder, "--work-tree=.", __VA_ARGS__)

static tare_status write_text(const char *folder, const char *name, const char *text)
{
    tare_path path = tare_join(folder, name);

    TARE_TRY(tare_make_parents(path.text, false));
    return tare_file_replace(path.text, text, strlen(text));
}

static tare_status borrow_objects(const worktree *self, const char *source, const char *git)
{
    tare_buffer paths = {0};
    TARE_TRY(
        ASK(&paths, self, source, "rev-parse", "--git-path", "objects", "--git-path", "shallow"));

    char *rest = paths.text;
    tare_path objects = tare_join(source, strsep(&rest, "\n"));
    tare_path shallow = tare_join(source, rest ? strsep(&rest, "\n") : "shallow");
    tare_buffer_clear(&paths);
    TARE_TRY(write_text(git, "objects/info/alternates", objects.text));
    return access(shallow.text, R_OK) == 0
               ? tare_copy_file(shallow.text, tare_join(git, "shallow").text)
               : TARE_OK;
}

/* The tags are for `git describe`. */
static tare_status write_git_folder(const worktree *self, const char *source, const char *git,
                                    const char *commit)
{
    tare_buffer tags = {0};

    TARE_TRY(write_text(git, "HEAD", commit));
    TARE_TRY(tare_make_parents(tare_join(git, "refs/").text, false));
    if (strlen(commit) > SHA1_DIGITS)
        TARE_TRY(
            write_text(git, "config",
                       "[core]\nrepositoryformatversion=1\n[extensions]\nobjectformat=sha256\n"));
    TARE_TRY(borrow_objects(self, source, git));
    TARE_TRY(
        ASK(&tags, self, source, "for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"));

    tare_status status = write_text(git, "packed-refs", tags.text);
    tare_buffer_clear(&tags);
    return status;
}

/* It runs in the source, so that its filters and partial clones work, but with the target's index.
 */
static tare_status read_tree(const worktree *self, const char *source, const char *target,
                             const char *commit, bool writes_files)
{
    char index[PATH_MAX + 32];

    TARE_TRY(write_git_folder(self, source, tare_join(target, ".git").text, commit));
    tare_format(index, sizeof index, "GIT_INDEX_FILE=%s/.git/index", target);
    return tare_git(NULL, self->repository, source,
                    (const char *const[]){"env", index, "git", "--work-tree", target, "-c",
                                          "core.splitIndex=false", "-c", "core.fsmonitor=false",
                                          "-c", "core.hooksPath=/dev/null", "read-tree", "--reset",
                                          "--no-recurse-submodules", commit,
                                          writes_files ? "-u" : NULL, NULL});
}

static bool can_enter(const worktree *self, const char *folder)
{
    return self->depth < DEEPEST_SUBMODULE && access(tare_join(folder, ".git").text, F_OK) == 0;
}

/* Git keeps a submodule's objects under its name, which outlasts a move or a removal. */
static tare_path find_by_name(const worktree *self, const char *source, const char *commit,
                              const char *path)
{
    tare_buffer entries = {0}, modules = {0};
    tare_path found = {""};
    char blob[sizeof(tare_commit_id) + sizeof ":.gitmodules"];

    tare_format(blob, sizeof blob, "%s:.gitmodules", commit);
    if (ASK(&entries, self, source, "config", "-z", "--blob", blob, "--get-regexp",
            "^submodule\\..*\\.path$") == TARE_OK &&
        ASK(&modules, self, source, "rev-parse", "--git-path", "modules") == TARE_OK) {
        modules.text[strcspn(modules.text, "\n")] = '\0';
        for (char *entry = entries.text; *entry && strchr(entry, '\n');
             entry = strchr(entry, '\0') + 1) {
            char *name = strsep(&entry, "\n") + strlen("submodule.");
            *strrchr(name, '.') = '\0';
            if (strcmp(entry, path) == 0 && *name != '/' && !strstr(name, ".."))
                found = tare_join(tare_join(source, modules.text).text, name);
        }
    }
    tare_buffer_clear(&entries);
    tare_buffer_clear(&modules);
    return found;
}

static bool has_commit(const worktree *self, const char *folder, const char *commit)
{
    return ASK(NULL, self, folder, "cat-file", "-e", commit) == TARE_OK;
}

/* Leaves `out` empty if no repository here has the submodule's commit. */
static tare_status find_submodule(tare_path *out, const worktree *self, const char *source,
                                  const char *commit, const char *path, const char *inner_commit)
{
    tare_path in_place = tare_join(source, path);
    bool is_fetched = can_enter(self, in_place.text);

    *out = in_place;
    if (is_fetched && has_commit(self, out->text, inner_commit))
        return TARE_OK;
    *out = find_by_name(self, source, commit, path);
    if (*out->text && self->depth < DEEPEST_SUBMODULE &&
        access(tare_join(out->text, "HEAD").text, F_OK) == 0 &&
        has_commit(self, out->text, inner_commit))
        return TARE_OK;

    *out->text = '\0';
    if (!is_fetched && access(in_place.text, F_OK) == 0)
        return TARE_OK; /* empty for the user too */
    return tare_list_printf(
        self->warnings,
        "At %.10s the submodule %.200s is empty, since its commit %.10s has not been fetched.",
        commit, path, inner_commit);
}

/* NOLINTNEXTLINE(misc-no-recursion): submodules nest */
static tare_status check_out_commit(worktree *self, const char *source, const char *target,
                                    const char *commit)
{
    static const char submodule[] = "160000 commit ";
    tare_buffer entries = {0};
    TARE_TRY(read_tree(self, source, target, commit, true));
    TARE_TRY(ASK(&entries, self, source, "ls-tree", "-r", "-z", commit));

    tare_status status = TARE_OK;
    self->depth++;
    for (char *entry = entries.text; status == TARE_OK && *entry; entry = strchr(entry, '\0') + 1) {
        if (strncmp(entry, submodule, strlen(submodule)) != 0 || !strchr(entry, '\t'))
            continue;
        const char *inner_commit = strsep(&entry, "\t") + strlen(submodule);
        tare_path inner;
        status = find_submodule(&inner, self, source, commit, entry, inner_commit);
        if (status == TARE_OK && *inner.text)
            status =
                check_out_commit(self, inner.text, tare_join(target, entry).text, inner_commit);
    }
    self->depth--;
    tare_buffer_clear(&entries);
    return status;
}

static tare_status copy_counted(worktree *self, const char *from, const char *to, off_t size)
{
    self->copied_bytes += (double)size;
    if (self->copied_bytes > most_bytes)
        return tare_fail(
            TARE_ERR_ARGUMENT,
            "with %s, the working copy is past the limit of %s. List data in .gitignore, "
            "and link it in",
            from, TARE_BYTES(most_bytes));
    TARE_TRY(tare_make_parents(to, false));
    return tare_copy_file(from, to);
}

/* NOLINTNEXTLINE(misc-no-recursion): submodules nest */
static tare_status plant_working_copy(worktree *self, const char *source, const char *target)
{
    tare_buffer names = {0};
    tare_commit_id head;

    /* An untracked repository may have no commit yet. */
    if (tare_repository_look_up(&head, self->repository, source, "HEAD") == TARE_OK)
        TARE_TRY(read_tree(self, source, target, head.text, false));
    TARE_TRY(TARE_GIT(&names, self->repository, source, "-c", "core.fsmonitor=false", "ls-files",
                      "-z", "--cached", "--others", "--exclude-standard"));

    tare_status status = TARE_OK;
    self->depth++;
    for (const char *name = names.text; status == TARE_OK && *name; name += strlen(name) + 1) {
        tare_path from = tare_join(source, name), to = tare_join(target, name);
        struct stat facts;
        if (lstat(from.text, &facts) != 0)
            continue; /* deleted, and not yet committed */
        if (S_ISREG(facts.st_mode) || S_ISLNK(facts.st_mode))
            status = copy_counted(self, from.text, to.text, facts.st_size);
        else if (can_enter(self, from.text))
            status = plant_working_copy(self, from.text, to.text);
    }
    self->depth--;
    tare_buffer_clear(&names);
    return status;
}

tare_status tare_worktree_of_commit(tare_repository *repository, const char *target,
                                    const char *commit, tare_list *warnings)
{
    return check_out_commit(&(worktree){repository, warnings}, repository->top.text, target,
                            commit);
}

tare_status tare_worktree_of_working_copy(tare_repository *repository, const char *target)
{
    return plant_working_copy(&(worktree){.repository = repository}, repository->top.text, target);
}
