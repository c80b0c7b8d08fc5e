#include "options/reading.h"

#include <string.h>

#define AT(member) offsetof(reading_settings, member)

const option_group reading_options = {
    "Reading",
    (const option_spec[]){
        {"format", 'f', "FORMAT", OPTION_TEXT, AT(format),
         "The files' format, where their content leaves it open."},
        {"decimal-mark", 0, "MARK", OPTION_TEXT, AT(decimal_mark),
         "Whether a table's numbers have '.' or ',' before their decimals."},
        {"column", 0, "HEADING", OPTION_LIST, AT(columns),
         "A table's column with its unit and direction, as in 'latency (ms, lower)'. May be "
         "repeated."},
        {0},
    },
};

tare_read_options plan_reading(const verb *self, const reading_settings *settings)
{
    const char *mark = settings->decimal_mark;

    if (mark && strcmp(mark, ".") != 0 && strcmp(mark, ",") != 0)
        usage_error(self, "--decimal-mark takes '.' or ',', not '%s'", mark);
    return (tare_read_options){.size = sizeof(tare_read_options),
                               .format = settings->format,
                               .decimal_mark = *(mark ? mark : ""),
                               .columns = settings->columns.words,
                               .column_count = settings->columns.count};
}
