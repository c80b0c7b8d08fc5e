#include <tare/json.h>

#include "core/json/json_writer.h"

tare_status tare_text_to_json(char **out, const char *text)
{
    tare_json_writer json = {0};
    TARE_REQUIRE(out);

    tare_json_text(&json, text);
    return tare_buffer_finish(out, &json.out);
}
