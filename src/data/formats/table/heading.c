#include "data/formats/table/heading.h"

#include <string.h>

#include "core/base/number.h"
#include "core/base/unit.h"
#include "data/formats/table/cell.h"
#include "data/formats/text.h"

static const char *const names_by_role[TARE_ROLES] = {
    [TARE_ROLE_IGNORED] = ("|note|notes|remarks|comment|comments|description|message|reason|#|"
                           "unnamed:_0|outliers"),
    /* Settings that are numbers, and so would pass for results. */
    [TARE_ROLE_TAG] = ("batch|batch_size|batchsize|bs|threads|num_threads|n_threads|workers|"
                       "num_workers|processes|gpus|num_gpus|nodes|world_size|size|input_size|"
                       "seq_len|sequence_length|concurrency|version|model|device"),
    [TARE_ROLE_NAME] = "name|benchmark|benchmark_name|bench|test|test_name|case|command",
    [TARE_ROLE_SCENARIO] = "scenario",
    [TARE_ROLE_TAGS] = "tags",
    [TARE_ROLE_STATUS] = "status",
    [TARE_ROLE_METRIC] = "metric",
    [TARE_ROLE_VALUE] = "value",
    [TARE_ROLE_UNIT] = "unit|units|time_unit",
    [TARE_ROLE_DIRECTION] = "direction|better",
    [TARE_ROLE_LOWER] = "lower",
    [TARE_ROLE_UPPER] = "upper",
    [TARE_ROLE_COUNT] = "n",
    [TARE_ROLE_STDDEV] = "stddev|stdev|std",
    [TARE_ROLE_RUN] = "run|run_id",
    [TARE_ROLE_DATE] = "timestamp|date|datetime|day",
    [TARE_ROLE_COMMIT] = "commit|sha|commit_hash|git_commit|git_sha|revision",
    [TARE_ROLE_BRANCH] = "branch",
    [TARE_ROLE_MACHINE] = "machine|hostname",
    [TARE_ROLE_INDEX] = "index|step|build|sample|rep|repeat|repetition|trial|iteration"};

bool tare_read_direction(tare_direction *out, const char *text)
{
    if (tare_is_one_of(text, "lower|lower is better|smaller|↓"))
        *out = TARE_DIRECTION_LOWER;
    else if (tare_is_one_of(text, "higher|higher is better|bigger|↑"))
        *out = TARE_DIRECTION_HIGHER;
    else if (tare_is_one_of(text, "info"))
        *out = TARE_DIRECTION_INFO;
    else
        return false;
    return true;
}

tare_direction tare_direction_of_unit(const char *unit)
{
    const char *base = tare_unit_of(unit).base;
    char numerator[16];

    if (tare_is_rate(base))
        return TARE_DIRECTION_HIGHER;
    tare_format(numerator, sizeof numerator, "%.*s", (int)strcspn(unit, "/"), unit);
    return strcmp(tare_unit_of(numerator).base, "s") == 0 ? TARE_DIRECTION_LOWER
                                                          : TARE_DIRECTION_INFO;
}

/* Copies without surrounding spaces, and never cuts a character in two. */
static void copy_trimmed(char *out, size_t size, const char *text, size_t length)
{
    for (; length > 0 && strchr(" \n", *text); length--)
        text++;
    if (length >= size)
        for (length = size - 1; length > 0 && (text[length] & 0xc0) == 0x80;)
            length--;
    while (length > 0 && strchr(" \n", text[length - 1]))
        length--;
    memmove(out, text, length);
    out[length] = '\0';
}

static void set_unit(tare_heading *heading, const char *unit)
{
    const char *known = tare_known_unit(unit) ? tare_known_unit(unit) : unit;

    copy_trimmed(heading->unit, sizeof heading->unit, known, strlen(known));
}

void tare_heading_qualify(tare_heading *heading, const char *words)
{
    while (*(words += strspn(words, "([,;)] "))) {
        char word[sizeof heading->unit] = "";
        size_t length = strcspn(words, "([,;)]");
        copy_trimmed(word, sizeof word, words, length);
        words += length;
        if (tare_is_one_of(word, "tag|ignore"))
            heading->role = tare_is_one_of(word, "tag") ? TARE_ROLE_TAG : TARE_ROLE_IGNORED;
        else if (tare_read_direction(&heading->direction, word))
            heading->has_direction = true;
        else if (!*heading->unit || tare_known_unit(word))
            set_unit(heading, word);
    }
}

/* "tokens_per_second", "tokens_s" or "tokens/s". Returns whether the name is one. */
static bool take_rate(tare_heading *heading)
{
    const char *name = heading->name, *last = name + strlen(name);
    char noun[sizeof heading->unit - 2] = "";

    while (last > name && !strchr("_/", last[-1]))
        last--;
    if (last == name || !tare_is_one_of(last, "s|sec|second"))
        return false;

    const char *end = last - 1;
    bool is_certain = *end == '/' || (end - name > 4 && tare_starts_with(end - 4, "_per_"));
    end -= is_certain && *end == '_' ? 4 : 0;
    const char *above = memrchr(name, '_', (size_t)(end - name)), *begin = above ? above + 1 : name;
    copy_trimmed(noun, sizeof noun, begin, (size_t)(end - begin));
    if (!is_certain && !tare_is_one_of(noun, "tokens|tok|samples|items|images|img|ops|it|req|"
                                             "requests|rows|frames|bytes|kb|mb|gb|mib|gib"))
        return false;

    char unit[sizeof heading->unit];
    tare_format(unit, sizeof unit, "%s/s", noun);
    set_unit(heading, unit);
    return true;
}

/* "latency_ms" or just "seconds". In "time_min", though, min is not minutes. */
static void take_suffix(tare_heading *heading)
{
    char *underscore = strrchr(heading->name, '_');
    const char *suffix = underscore ? underscore + 1 : heading->name;

    if (take_rate(heading) || !tare_known_unit(suffix) ||
        tare_is_one_of(suffix, "min|h|ps|hour|minute"))
        return;
    set_unit(heading, suffix);
    /* Names such as peak_rss_bytes are already true of the base unit. */
    if (underscore && underscore > heading->name && strcmp(suffix, "bytes") != 0)
        *underscore = '\0';
    else if (!underscore && strcmp(tare_unit_of(heading->unit).base, "s") == 0)
        tare_format(heading->name, sizeof heading->name, "time");
}

tare_heading tare_read_heading(const char *text)
{
    tare_heading heading = {0};
    char plain[2 * sizeof heading.name] = "";

    copy_trimmed(plain, sizeof plain, text, strlen(text));
    for (char *at = plain; (at = strstr(at, "\xef\xbc")); at++) {
        if (at[2] == '\x88' || at[2] == '\x89')             /* full-width brackets */
            memcpy(at, at[2] == '\x88' ? "(  " : "  )", 3); /* NOLINT(bugprone-not-null-*) */
    }

    size_t length = strcspn(plain, "([");
    copy_trimmed(heading.name, sizeof heading.name, plain, length);
    for (char *at = heading.name; *at; at++)
        *at = (char)(strchr(" \n", *at) ? '_' : tare_lower(*at));
    tare_heading_qualify(&heading, plain + length);
    if (!*heading.unit && heading.role == TARE_ROLE_UNDECIDED)
        take_suffix(&heading);

    bool is_measure = *heading.unit || heading.has_direction;
    for (tare_role role = 0; role < TARE_ROLES && heading.role == TARE_ROLE_UNDECIDED; role++) {
        bool may_have_unit = role == TARE_ROLE_VALUE || role == TARE_ROLE_IGNORED ||
                             role == TARE_ROLE_DATE ||
                             (role >= TARE_ROLE_LOWER && role <= TARE_ROLE_STDDEV);
        if (names_by_role[role] && (may_have_unit || !is_measure) &&
            tare_is_one_of(heading.name, names_by_role[role]))
            heading.role = role;
    }
    if (heading.role == TARE_ROLE_UNDECIDED && is_measure)
        heading.role = TARE_ROLE_MEASURE;
    return heading;
}
