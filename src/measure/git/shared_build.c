#include "measure/git/shared_build.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/model/digest.h"
#include "data/formats/text.h"
#include "measure/git/outside_files.h"

#define ADVICE "Let the build write inside its checkout, and run what it made by a relative path"

typedef struct outside_file {
    struct stat facts;
    bool was_built;
    tare_digest digest; /* if it was built */
} outside_file;

static tare_digest digest_of(const char *path)
{
    FILE *file = fopen(path, "re");
    tare_digest digest = {0};
    char chunk[16384];

    for (size_t length = sizeof chunk; file && length == sizeof chunk;) {
        length = fread(chunk, 1, sizeof chunk, file);
        tare_digest_add(&digest, chunk, length);
    }
    if (file)
        fclose(file);
    return digest;
}

static tare_status note(tare_checkout *checkout, const char *path)
{
    struct stat facts;
    if (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode) || tare_starts_with(path, "/proc/") ||
        tare_starts_with(path, "/sys/"))
        return TARE_OK;

    outside_file *file = malloc(sizeof *file);
    TARE_TRY(tare_table_put(&checkout->outside_files, path, file, free));
    *file = (outside_file){facts, tare_checkout_has_built(checkout, &facts)};
    if (file->was_built)
        file->digest = digest_of(path);
    return TARE_OK;
}

tare_status tare_note_outside_files(tare_checkout *checkout, const char *line)
{
    tare_table paths = {0};
    tare_status status = checkout->build_began_s > 0 && line
                             ? tare_find_outside_files(&paths, checkout, line)
                             : TARE_OK;

    for (size_t i = 0; status == TARE_OK && i < paths.count; i++)
        status = note(checkout, paths.entries[i].key);
    tare_table_clear(&paths, tare_keep);
    return status;
}

static bool is_unchanged(const outside_file *file, const struct stat *now)
{
    return now->st_ino == file->facts.st_ino &&
           tare_changed_at_s(now) == tare_changed_at_s(&file->facts);
}

/* Data that both builds write alike, or that only the first had to fetch, does no harm. */
static tare_status check_file(const char *path, const outside_file *file,
                              const tare_checkout *earlier, const tare_checkout *later)
{
    struct stat now;
    bool exists = stat(path, &now) == 0;
    bool is_program = (file->facts.st_mode & S_IXUSR) || strstr(basename(path), ".so");

    if (exists && is_unchanged(file, &now) && file->was_built && is_program &&
        tare_table_get(&later->outside_files, path))
        return tare_fail(TARE_ERR_ARGUMENT,
                         "both sides would run %s, which the build %s wrote and the build %s left "
                         "as it was. " ADVICE,
                         path, earlier->place, later->place);
    if (exists ? !is_unchanged(file, &now) && tare_checkout_has_built(later, &now) &&
                     !(file->was_built && digest_of(path).state == file->digest.state)
               : file->was_built)
        return tare_fail(TARE_ERR_ARGUMENT,
                         "the build %s overwrote %s, which is also run %s. " ADVICE, later->place,
                         path, earlier->place);
    return TARE_OK;
}

tare_status tare_check_builds_apart(const tare_checkout *one, const tare_checkout *other)
{
    const tare_checkout *earlier = one->build_began_s <= other->build_began_s ? one : other;
    const tare_table *files = &earlier->outside_files;

    for (size_t i = 0; i < files->count; i++)
        TARE_TRY(check_file(files->entries[i].key, files->entries[i].item, earlier,
                            earlier == one ? other : one));
    return TARE_OK;
}
