/* `go test -json`, whose events carry the ordinary output in pieces. */
#include <string.h>

#include "data/formats/format.h"
#include "data/formats/text.h"

bool tare_is_go_event(const tare_json *head)
{
    return tare_json_get_text(head, "Action");
}

static tare_status gather_output(tare_buffer *output, const char *text)
{
    for (const char *line = text, *end; *line; line = end) {
        end = tare_next_line(line);
        if (*line != '{') /* the compiler's messages are not wrapped */
            continue;

        tare_json_part part = {text, (size_t)(line - text), (size_t)(end - text), 0, 0, ""};
        tare_json *event;
        tare_status status = tare_json_parse_part(&event, &part);
        if (status == TARE_ERR_FORMAT && end[-1] != '\n')
            break;
        TARE_TRY(status);
        if (tare_json_get_text(event, "Output"))
            tare_buffer_add(output, tare_json_get_text(event, "Output"));
        tare_json_free(event);
    }
    return TARE_OK;
}

tare_status tare_read_go_events(tare_source *source)
{
    tare_buffer output = {0};
    tare_status status = gather_output(&output, source->text.text);

    if (status == TARE_OK)
        return tare_source_read_as(source, &output, tare_go_format.read_text);
    tare_buffer_clear(&output);
    return status;
}
