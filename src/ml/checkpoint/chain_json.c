/* The file of a chain. */
#include <tare/chain.h>

#include "core/base/file.h"
#include "core/json/record_reader.h"
#include "data/formats/text.h"

enum {
    MOST_BYTES = 16 << 20
};

static tare_status find_required(tare_place *out, const tare_place *object, const char *key,
                                 tare_json_kind kind)
{
    TARE_TRY(tare_place_enter(out, object, key, kind));
    return out->value ? TARE_OK
                      : tare_place_error(out, tare_fail(TARE_ERR_FORMAT, "it is missing"));
}

static tare_status read_bytes(uint64_t *out, const tare_place *object, const char *key)
{
    tare_place place;
    size_t bytes = 0;

    TARE_TRY(find_required(&place, object, key, TARE_JSON_NUMBER));
    TARE_TRY(tare_place_read_count(&bytes, &place, 0x1p51));
    *out = bytes;
    return TARE_OK;
}

static tare_status read_seconds(double *out, const tare_place *object, const char *key)
{
    tare_place place;

    TARE_TRY(find_required(&place, object, key, TARE_JSON_NUMBER));
    *out = tare_json_as_number(place.value);
    if (*out >= 0 && isfinite(*out))
        return TARE_OK;
    return tare_place_error(
        &place, tare_fail(TARE_ERR_FORMAT, "expected a time of 0 or more, found %g", *out));
}

static tare_status read_layer(tare_chain *chain, const tare_place *object)
{
    tare_chain_layer layer = TARE_CHAIN_LAYER_INIT;
    tare_place name;

    TARE_TRY(tare_place_expect(object, TARE_JSON_OBJECT));
    TARE_TRY(tare_place_enter(&name, object, "name", TARE_JSON_TEXT));
    layer.name = name.value ? tare_json_as_text(name.value) : NULL;
    TARE_TRY(read_seconds(&layer.forward_s, object, "forward_seconds"));
    TARE_TRY(read_seconds(&layer.backward_s, object, "backward_seconds"));
    TARE_TRY(read_bytes(&layer.output_bytes, object, "output_bytes"));
    TARE_TRY(read_bytes(&layer.saved_bytes, object, "saved_bytes"));
    return tare_place_error(object, tare_chain_add_layer(chain, &layer));
}

static tare_status read_chain(tare_chain **out, const tare_place *root)
{
    uint64_t input_bytes, workspace_bytes = 0;
    tare_place layers;

    TARE_TRY(tare_place_expect(root, TARE_JSON_OBJECT));
    TARE_TRY(read_bytes(&input_bytes, root, "input_bytes"));
    if (tare_json_get(root->value, "workspace_bytes"))
        TARE_TRY(read_bytes(&workspace_bytes, root, "workspace_bytes"));
    TARE_TRY(find_required(&layers, root, "layers", TARE_JSON_ARRAY));
    if (tare_json_length(layers.value) == 0)
        return tare_place_error(&layers, tare_fail(TARE_ERR_FORMAT, "there are none"));

    TARE_TRY(tare_place_error(root, tare_chain_new(out, input_bytes, workspace_bytes)));
    for (size_t i = 0; i < tare_json_length(layers.value); i++) {
        tare_place layer = tare_place_item(&layers, i);
        TARE_TRY(read_layer(*out, &layer));
    }
    return TARE_OK;
}

tare_status tare_chain_from_json(tare_chain **out, const char *text, size_t length,
                                 const char *source)
{
    tare_json *document = NULL;
    TARE_REQUIRE(out);
    *out = NULL;

    tare_status status =
        tare_json_parse(&document, text ? text : "", text ? length : 0, TARE_JSON_MOST_DEPTH);
    if (status == TARE_OK)
        status = read_chain(out, &(tare_place){.value = document});
    tare_json_free(document);
    if (status == TARE_OK)
        return TARE_OK;
    tare_chain_free(*out);
    *out = NULL;
    return tare_fail(status, "%s: %s", source ? source : "JSON", tare_last_error());
}

tare_status tare_chain_load(tare_chain **out, const char *path)
{
    tare_buffer content = {0};
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(path);

    tare_status status = tare_file_read(&content, path, MOST_BYTES);
    if (status == TARE_OK && (status = tare_text_decode(&content)) != TARE_OK)
        tare_set_error("%s: %s", path, tare_last_error());
    if (status == TARE_OK)
        status = tare_chain_from_json(out, content.text, content.length, path);
    tare_buffer_clear(&content);
    return status;
}

tare_status tare_chain_to_json(char **out, const tare_chain *chain)
{
    tare_chain_info info = TARE_CHAIN_INFO_INIT;
    tare_chain_layer layer = TARE_CHAIN_LAYER_INIT;
    tare_json_writer writer = {0};
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_TRY(tare_chain_get_info(&info, chain));

    tare_json_open(&writer, '{');
    tare_json_put_count(&writer, "input_bytes", info.input_bytes);
    tare_json_put_count(&writer, "workspace_bytes", info.workspace_bytes);
    tare_json_open_member(&writer, "layers", '[');
    for (size_t i = 1; i <= info.layer_count; i++) {
        tare_chain_get_layer(&layer, chain, i);
        tare_json_open_one_line(&writer, '{');
        tare_json_put_text(&writer, "name", layer.name);
        tare_json_put_number(&writer, "forward_seconds", layer.forward_s);
        tare_json_put_number(&writer, "backward_seconds", layer.backward_s);
        tare_json_put_count(&writer, "output_bytes", layer.output_bytes);
        tare_json_put_count(&writer, "saved_bytes", layer.saved_bytes);
        tare_json_close(&writer, '}');
    }
    tare_json_close(&writer, ']');
    tare_json_close(&writer, '}');
    tare_buffer_add(&writer.out, "\n");
    return tare_buffer_finish(out, &writer.out);
}
