#include "data/formats/run/csv_cell.h"

#include <string.h>

#include "core/base/number.h"

/* Spreadsheets look past leading space for a formula's first character. An apostrophe is guarded
 * too, so that a reader can always drop the first one. */
static bool needs_apostrophe(const char *text)
{
    const char *first = text + strspn(text, " \t\r\n");

    return (*text && strchr("'\t\r", *text)) || (*first && strchr("=+-@", *first));
}

/* Semicolons and tabs are quoted because some spreadsheets split at
 * them, which could leave a formula at the start of a cell. */
void tare_csv_add_text(tare_buffer *out, const char *given)
{
    const char *text = given ? given : "";
    bool padded = *text && (*text == ' ' || text[strlen(text) - 1] == ' ');
    const char *quote = padded || strpbrk(text, ",;\"\t\r\n") ? "\"" : "";

    tare_buffer_add(out, quote);
    tare_buffer_add(out, needs_apostrophe(text) ? "'" : "");
    for (const char *inner; (inner = strchr(text, '"')); text = inner + 1) {
        tare_buffer_add_bytes(out, text, (size_t)(inner - text));
        tare_buffer_add(out, "\"\"");
    }
    tare_buffer_add(out, text);
    tare_buffer_add(out, quote);
    tare_buffer_add(out, ",");
}

void tare_csv_add_number(tare_buffer *out, double number, const char *ending)
{
    if (isfinite(number))
        tare_buffer_add(out, tare_format_exactly(number).text);
    tare_buffer_add(out, ending);
}
