#include "platform/system/program.h"

#include <ctype.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/number.h"

/* Linux's limit on one argument, which is what the line becomes for a shell. */
enum {
    LONGEST_LINE = 128 * 1024 - 1
};

typedef struct split_line {
    tare_buffer words;
    bool has_shell_syntax, has_open_quote;
} split_line;

/* Adds the word at `text` and returns what follows it. */
static const char *take_word(split_line *line, const char *text)
{
    bool is_first = line->words.length == 0;
    char quote = 0;

    for (; *text && (quote || !strchr(" \t", *text)); text++) {
        if (quote ? *text == quote : *text == '\'' || *text == '"') {
            quote = (char)(quote ? 0 : *text);
            continue;
        }
        if (*text == '\\' && text[1] && quote != '\'' && (!quote || strchr("\"\\$`\n", text[1]))) {
            text++;
            line->has_shell_syntax |= *text == '\n';
        } else if (quote != '\'') {
            line->has_shell_syntax |=
                strchr(quote ? "$`" : "|&;<>()$`*?[#~{}!\n", *text) || (is_first && *text == '=');
        }
        tare_buffer_add_bytes(&line->words, text, 1);
    }
    tare_buffer_add_bytes(&line->words, "", 1);
    line->has_open_quote |= quote != 0;
    return text;
}

static split_line split(const char *text)
{
    split_line line = {0};

    while (*(text += strspn(text, " \t")))
        text = take_word(&line, text);
    return line;
}

static bool is_builtin(const char *word)
{
    static const char *const builtins[] = {".",      ":",     "alias", "case",   "cd",   "command",
                                           "eval",   "exec",  "exit",  "export", "for",  "hash",
                                           "if",     "read",  "set",   "source", "trap", "type",
                                           "ulimit", "umask", "unset", "until",  "wait", "while"};

    for (size_t i = 0; i < TARE_COUNT_OF(builtins); i++) {
        if (strcmp(word, builtins[i]) == 0)
            return true;
    }
    return false;
}

bool tare_needs_shell(const char *line)
{
    split_line parts = split(line);
    bool needed = parts.has_shell_syntax || (parts.words.text && is_builtin(parts.words.text));

    tare_buffer_clear(&parts.words);
    return needed;
}

/* NULL at syntax that may hold further commands. */
static const char *skip_word(const char *text)
{
    char quote = 0;

    for (int depth = 0; *text && (quote || depth || !strchr(" \t;&", *text)); text++) {
        if (quote ? *text == quote : *text == '\'' || *text == '"') {
            quote = (char)(quote ? 0 : *text);
        } else if (*text == '\\' ? quote != '\'' && text[1]
                                 : !quote && strncmp(text, ">&", 2) == 0) {
            text++;
        } else if (!quote && (depth || strncmp(text, "$(", 2) == 0)) {
            text += !depth;
            depth += (*text == '(') - (*text == ')');
        } else if (!quote && strchr("|(){}`#!\n", *text)) {
            return NULL;
        }
    }
    return text;
}

static bool is_assignment(const char *word)
{
    const char *end = word;

    while (isalnum((unsigned char)*end) || *end == '_')
        end++;
    return end > word && *end == '=';
}

const char *tare_place_for_exec(const char *line)
{
    const char *program = NULL;
    char name[16] = "";

    while (line && *(line += strspn(line, " \t"))) {
        if (strchr(";&", *line)) {
            if ((strcmp(name, "cd") != 0 && strcmp(name, "export") != 0) ||
                (*line == '&' && line[1] != '&'))
                return NULL;
            line += *line == '&' ? 2 : 1;
            program = NULL;
            continue;
        }
        if (!program && !is_assignment(line)) {
            program = line;
            tare_format(name, sizeof name, "%.*s", (int)strcspn(line, " \t;&"), line);
        }
        line = skip_word(line);
    }
    return line && !is_builtin(name) ? program : NULL;
}

tare_path tare_find_in_path(const tare_buffer *variables, const char *name)
{
    const char *folders = tare_variables_get(variables, "PATH");
    tare_path path;

    for (const char *at = folders ? folders : "/usr/bin:/bin";; at++) {
        int length = (int)strcspn(at, ":");
        struct stat facts;
        tare_format(path.text, sizeof path.text, "%.*s%s%s", length, at, length ? "/" : "./", name);
        if (stat(path.text, &facts) == 0 && S_ISREG(facts.st_mode) && access(path.text, X_OK) == 0)
            return path;
        at += length;
        if (!*at)
            return (tare_path){""};
    }
}

static tare_status add_executable(tare_program *program, const char *name)
{
    tare_path found;

    if (!strchr(name, '/')) {
        found = tare_find_in_path(&program->variables, name);
        if (!*found.text)
            return tare_fail(TARE_ERR_WORKLOAD, "%.200s: command not found", name);
        name = found.text;
    }
    tare_buffer_add_bytes(&program->words, name, strlen(name) + 1);
    return TARE_OK;
}

tare_status tare_program_parse(tare_program *program, const char *line, const char *shell)
{
    if (strlen(line) > LONGEST_LINE)
        return tare_fail(TARE_ERR_ARGUMENT, "a command line is longer than the limit of 128 KiB");

    bool direct = strcmp(shell, TARE_NO_SHELL) == 0;
    const char *outer = direct ? line : shell;
    split_line parts = split(outer);
    tare_status status;

    if (parts.words.failed)
        status = tare_fail_memory();
    else if (!parts.words.text || !line[strspn(line, " \t\n")])
        status =
            tare_fail(TARE_ERR_ARGUMENT, "the %s is empty", *line && !direct ? "shell" : "command");
    else if (parts.has_open_quote)
        status = tare_fail(TARE_ERR_ARGUMENT, "a quote is never closed in: %.200s", outer);
    else
        status = add_executable(program, parts.words.text);

    if (status == TARE_OK) {
        tare_buffer_add_bytes(&program->words, parts.words.text, parts.words.length);
        if (!direct) {
            tare_buffer_add_bytes(&program->words, "-c", sizeof "-c");
            tare_buffer_add_bytes(&program->words, line, strlen(line) + 1);
        }
        if (program->words.failed)
            status = tare_fail_memory();
    }
    tare_buffer_clear(&parts.words);
    return status;
}

tare_status tare_program_from_words(tare_program *program, const char *const *words)
{
    TARE_TRY(add_executable(program, words[0]));
    for (; *words; words++)
        tare_buffer_add_bytes(&program->words, *words, strlen(*words) + 1);
    return program->words.failed ? tare_fail_memory() : TARE_OK;
}

void tare_program_clear(tare_program *program)
{
    tare_buffer_clear(&program->words);
    tare_buffer_clear(&program->variables);
}
