#include "options/parameters.h"

#include <stdlib.h>
#include <string.h>

#include "arena.h"

/* Splits at commas. A backslash makes the next comma or backslash literal. */
static word_list split_values(const char *text)
{
    char *out = arena_allocate(strlen(text) + 1, 1);
    word_list values = {arena_allocate(strlen(text) + 1, sizeof(char *)), 1};

    values.words[0] = out;
    for (; *text; text++, out++) {
        if (*text == ',') {
            values.words[values.count++] = out + 1;
            continue;
        }
        text += *text == '\\' && (text[1] == ',' || text[1] == '\\');
        *out = *text;
    }
    return values;
}

/* Raises `decimals` to those of `text`, so that values are printed as the user wrote them. */
static double read_decimal(const verb *self, const char *text, int *decimals)
{
    const char *point = strchr(text, '.');
    char *end;
    double value = strtod(text, &end);

    if (end == text || *end || text[strspn(text, "+-.0123456789")] || fabs(value) > 1e15)
        usage_error(self, "a parameter scan needs plain decimal numbers, not '%s'", text);
    if (point && (int)strlen(point + 1) > *decimals)
        *decimals = (int)strlen(point + 1);
    return value;
}

static word_list scan_values(const verb *self, const char *from, const char *to, const char *by)
{
    int decimals = 0, unused = 0;
    double first = read_decimal(self, from, &decimals), last = read_decimal(self, to, &unused);
    double step = read_decimal(self, by, &decimals);

    if (step <= 0 || last < first)
        usage_error(self, "a parameter scan needs MIN no larger than MAX, and a step above zero");
    /* The slack keeps MAX when rounding puts it a hair out of reach. */
    double steps = floor((last - first) / step + 1e-9);
    if (steps >= MOST_COMBINATIONS)
        usage_error(self, "the parameter scan passes the limit of %d values", MOST_COMBINATIONS);

    word_list values = {arena_allocate((size_t)steps + 1, sizeof(char *)), (size_t)steps + 1};
    for (size_t i = 0; i < values.count; i++) {
        double value = first + (double)i * step;
        values.words[i] = arena_printf("%.*f", decimals, fabs(value) < step * 1e-9 ? 0 : value);
    }
    return values;
}

static void add_parameter(const verb *self, parameter_grid *grid, const char *name,
                          word_list values)
{
    for (size_t i = 0; i < grid->count; i++) {
        if (strcmp(name, grid->parameters[i].name) == 0)
            usage_error(self, "the parameter '%s' is given twice", name);
    }
    grid->parameters[grid->count++] = (parameter){name, values};
    grid->combinations *= values.count;
    if (grid->combinations > MOST_COMBINATIONS)
        usage_error(self, "the parameters pass the limit of %d combinations", MOST_COMBINATIONS);
}

parameter_grid parameter_grid_read(const verb *self, word_list lists, word_list scans,
                                   const char *step)
{
    parameter_grid grid = {arena_allocate(lists.count + scans.count, sizeof(parameter)), 0, 1};

    if (step && scans.count == 0)
        usage_error(self, "--parameter-step-size needs --parameter-scan");
    for (size_t i = 0; i < lists.count; i += 2)
        add_parameter(self, &grid, lists.words[i], split_values(lists.words[i + 1]));
    for (size_t i = 0; i < scans.count; i += 3)
        add_parameter(self, &grid, scans.words[i],
                      scan_values(self, scans.words[i + 1], scans.words[i + 2], step ? step : "1"));
    return grid;
}

const char *const *parameter_grid_at(const parameter_grid *grid, size_t combination)
{
    const char **pairs = arena_allocate(2 * grid->count + 1, sizeof *pairs);

    for (size_t i = 0; i < grid->count; i++) {
        const word_list *values = &grid->parameters[i].values;
        pairs[2 * i] = grid->parameters[i].name;
        pairs[2 * i + 1] = values->words[combination % values->count];
        combination /= values->count;
    }
    return pairs;
}

/* The name and value whose {NAME} begins at `text`, or NULL. */
static const char *const *match(const char *text, const char *const *combination)
{
    for (; *text == '{' && *combination; combination += 2) {
        size_t length = strlen(*combination);
        if (strncmp(text + 1, *combination, length) == 0 && text[length + 1] == '}')
            return combination;
    }
    return NULL;
}

/* Returns the length. With `out` NULL it only counts. */
static size_t expand(char *out, const char *text, const char *const *combination)
{
    size_t length = 0;

    while (*text) {
        const char *const *pair = match(text, combination);
        size_t added = pair ? strlen(pair[1]) : 1;
        if (out)
            memcpy(out + length, pair ? pair[1] : text, added);
        length += added;
        text += pair ? strlen(pair[0]) + 2 : 1;
    }
    return length;
}

const char *substitute_parameters(const char *text, const char *const *combination)
{
    if (!text || !*combination)
        return text;

    char *expanded = arena_allocate(expand(NULL, text, combination) + 1, 1);
    expand(expanded, text, combination);
    return expanded;
}
