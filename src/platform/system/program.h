/* From a command line to the program and arguments that run it. */
#ifndef TARE_PLATFORM_SYSTEM_PROGRAM_H
#define TARE_PLATFORM_SYSTEM_PROGRAM_H

#include "core/base/file.h"
#include "platform/system/variables.h"

#define TARE_DEFAULT_SHELL "/bin/sh"
#define TARE_NO_SHELL "none"

/* A zeroed one is empty. */
typedef struct tare_program {
    tare_buffer words;     /* the executable's path, then the arguments, each ending in a zero */
    tare_buffer variables; /* add any PATH before the words, which are looked up in it */
} tare_program;

/* Whether the line uses more of the shell than quotes and backslashes. */
bool tare_needs_shell(const char *line);

/* Where `exec` can go in the line, so that its program takes the shell's place, or NULL. Only
 * assignments, `cd` and `export` may come before the program, and nothing after it. */
const char *tare_place_for_exec(const char *line);

/* `shell` is a command line, or TARE_NO_SHELL. PATH is searched now, so the search is not timed.
 * A program that is not found is TARE_ERR_WORKLOAD. */
tare_status tare_program_parse(tare_program *program, const char *line, const char *shell);
/* The same for words that end in NULL. */
tare_status tare_program_from_words(tare_program *program, const char *const *words);
void tare_program_clear(tare_program *program);

/* The executable of that name in the folders of the PATH that `variables` leave, or "". */
tare_path tare_find_in_path(const tare_buffer *variables, const char *name);

#endif
