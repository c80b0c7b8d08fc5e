#include "observe/watch/exposition.h"

#include <string.h>

#include "core/base/number.h"
#include "core/base/utf8.h"

static void add_label(tare_buffer *out, const char *key, const char *value)
{
    tare_buffer_printf(out, "%s=\"", key);
    for (size_t length; *value; value += length ? length : 1) {
        uint32_t character;
        length = tare_utf8_decode(&character, value, strnlen(value, 4));
        if (length == 0)
            tare_buffer_add(out, "\uFFFD");
        else if (strchr("\\\"\n", *value))
            tare_buffer_printf(out, "\\%c", *value == '\n' ? 'n' : *value);
        else if (tare_is_control_character(character))
            tare_buffer_add(out, " ");
        else
            tare_buffer_add_bytes(out, value, length);
    }
    tare_buffer_add(out, "\"");
}

void tare_expose_family(tare_exposition *text, const char *name, const char *help)
{
    text->family = name;
    text->help = help;
    text->announced = false;
}

void tare_expose(tare_exposition *text, const char *const *labels, double value)
{
    const char *last_word = strrchr(text->family, '_');
    if (!isfinite(value))
        return;

    if (!text->announced)
        tare_buffer_printf(&text->out, "# HELP tare_%s %s\n# TYPE tare_%s %s\n", text->family,
                           text->help, text->family,
                           last_word && strcmp(last_word, "_total") == 0 ? "counter" : "gauge");
    text->announced = true;
    tare_buffer_printf(&text->out, "tare_%s{", text->family);
    add_label(&text->out, "name", text->source);
    for (; labels && *labels; labels += 2) {
        tare_buffer_add(&text->out, ",");
        add_label(&text->out, labels[0], labels[1]);
    }
    tare_buffer_printf(&text->out, "} %s\n", tare_format_exactly(value).text);
}
