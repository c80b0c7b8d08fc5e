#include "measure/git/outside_files.h"

#include <elf.h>
#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/number.h"
#include "data/formats/text.h"
#include "platform/system/program.h"

#define SEPARATORS " \t\r\n\"'`;|&()=:,<>"
#define NAME_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

enum {
    DEEPEST_SCRIPT = 3,
    LARGEST_SCRIPT = 1 << 18
};

typedef struct file_search {
    const tare_checkout *checkout;
    tare_buffer variables;
    tare_table *found, seen;
    int depth;
} file_search;

static tare_status search_text(file_search *self, const char *text);

static bool is_inside(const file_search *self, const char *path)
{
    const char *home = self->checkout->home.text;

    return tare_starts_with(path, home) && path[strlen(home)] == '/';
}

static tare_status add_matches(file_search *self, const char *folder, const char *pattern)
{
    tare_status status = TARE_OK;
    tare_path real;
    glob_t matches;

    if (glob(tare_join(folder, pattern).text, GLOB_BRACE | GLOB_NOSORT, NULL, &matches) != 0)
        return TARE_OK;
    for (size_t i = 0; status == TARE_OK && i < matches.gl_pathc; i++) {
        if (realpath(matches.gl_pathv[i], real.text) && !is_inside(self, real.text))
            status = tare_table_put(self->found, real.text, self, tare_keep);
    }
    globfree(&matches);
    return status;
}

/* A package's RECORD has the hashes of its files, so it stands for all of them. */
static tare_status add_packages(file_search *self, tare_path program)
{
    char *name = strrchr(program.text, '/');
    if (!name || !(tare_starts_with(name, "/python") || strcmp(name, "/pytest") == 0))
        return TARE_OK;

    *name = '\0';
    return add_matches(self, program.text, "../{,local/}lib/python*/*-packages/*.dist-info/RECORD");
}

/* NOLINTBEGIN(misc-no-recursion): scripts name scripts, to DEEPEST_SCRIPT */
static tare_status search_file(file_search *self, const char *path)
{
    tare_subprocess ldd = {"ldd", self->checkout->folder.text,
                           tare_checkout_environment(self->checkout)};
    tare_buffer text = {0};
    char head[SELFMAG + 1] = "";
    int file = open(path, O_RDONLY | O_CLOEXEC);
    bool has_head = file >= 0 && read(file, head, SELFMAG) > 0;
    if (file >= 0)
        close(file);

    bool has_text =
        has_head &&
        (strcmp(head, ELFMAG) == 0
             ? tare_subprocess_run(&text, &ldd, (const char *const[]){"ldd", path, NULL}) == TARE_OK
             : (tare_starts_with(head, "#!") || tare_ends_with(path, ".sh")) &&
                   tare_file_read(&text, path, LARGEST_SCRIPT) == TARE_OK);
    self->depth++;
    tare_status status = has_text ? search_text(self, text.text) : TARE_OK;
    self->depth--;
    tare_buffer_clear(&text);
    return status;
}

static tare_status add_path(file_search *self, const char *given)
{
    tare_path path = tare_join(self->checkout->folder.text, given), real;
    struct stat facts;
    if (!*given || !realpath(path.text, real.text) || stat(real.text, &facts) != 0 ||
        tare_table_get(&self->seen, path.text))
        return TARE_OK;

    TARE_TRY(tare_table_put(&self->seen, path.text, self, tare_keep));
    if (S_ISDIR(facts.st_mode))
        return add_matches(self, real.text, "{*.so,*.so.*,*.py,*/__init__.py,*.dist-info/RECORD}");
    if (!S_ISREG(facts.st_mode))
        return TARE_OK;
    if (!is_inside(self, real.text))
        TARE_TRY(tare_table_put(self->found, real.text, self, tare_keep));
    TARE_TRY(add_packages(self, path));

    bool is_own = is_inside(self, real.text) || tare_checkout_has_built(self->checkout, &facts);
    return is_own && self->depth < DEEPEST_SCRIPT ? search_file(self, real.text) : TARE_OK;
}

/* Expands a leading ~, $NAME or ${NAME}. */
static tare_path expand(const file_search *self, const char *word)
{
    const char *name = word + (*word == '$') + tare_starts_with(word, "${");
    size_t length = *word == '$' ? strspn(name, NAME_LETTERS) : 0;
    const char *rest = *word == '~' ? word + 1 : name + length + (name[length] == '}');
    tare_path variable, expanded;

    tare_format(variable.text, sizeof variable.text, "%.*s", (int)length, name);
    const char *value = *word == '~' || length
                            ? tare_variables_get(&self->variables, length ? variable.text : "HOME")
                            : "";
    tare_format(expanded.text, sizeof expanded.text, "%s%s", value ? value : "", value ? rest : "");
    return expanded;
}

static tare_status search_text(file_search *self, const char *text)
{
    for (size_t length; *text; text += length) {
        size_t gap = strspn(text, SEPARATORS);
        const char *sign = memchr(text, '>', gap);
        bool is_output = sign && (sign == text || sign[-1] != '=');
        tare_path word;
        length = gap + strcspn(text + gap, SEPARATORS);
        tare_format(word.text, sizeof word.text, "%.*s", (int)(length - gap), text + gap);
        if (is_output || !*word.text)
            continue;

        word = expand(self, word.text);
        TARE_TRY(add_path(self, word.text));
        if (!strchr(word.text, '/'))
            TARE_TRY(add_path(self, tare_find_in_path(&self->variables, word.text).text));
    }
    return TARE_OK;
}
/* NOLINTEND(misc-no-recursion) */

static tare_status search_all(file_search *self, const char *line)
{
    static const char *const search_paths[] = {"LD_LIBRARY_PATH", "PYTHONPATH"};

    TARE_TRY(search_text(self, line));
    for (size_t i = 0; i < TARE_COUNT_OF(search_paths); i++) {
        const char *folders = getenv(search_paths[i]);
        TARE_TRY(search_text(self, folders ? folders : ""));
    }
    /* The side's own environment sees the packages of this one. */
    return self->checkout->has_python
               ? add_packages(self, tare_find_in_path(&(tare_buffer){0}, "python3"))
               : TARE_OK;
}

tare_status tare_find_outside_files(tare_table *paths, const tare_checkout *checkout,
                                    const char *line)
{
    file_search self = {checkout, .found = paths};

    tare_variables_add_all(&self.variables, tare_checkout_environment(checkout));
    tare_status status = self.variables.failed ? tare_fail_memory() : search_all(&self, line);
    tare_buffer_clear(&self.variables);
    tare_table_clear(&self.seen, tare_keep);
    return status;
}
