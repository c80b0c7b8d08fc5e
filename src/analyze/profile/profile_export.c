/* A profile as JSON, as folded stacks and for speedscope. */
#include <stdlib.h>
#include <string.h>

#include "analyze/profile/diagnosis_json.h"
#include "core/base/number.h"
#include "core/model/profile.h"
#include "data/formats/run/run_json.h"
#include "render/text.h"

static void put_place(tare_json_writer *json, const tare_frame *frame)
{
    if (frame->file)
        tare_json_put_text(json, "file", frame->file);
    if (frame->line)
        tare_json_put_count(json, "line", frame->line);
}

static void write_function(tare_json_writer *json, const tare_function_row *row)
{
    tare_json_open_one_line(json, '{');
    tare_json_put_text(json, "name", row->function.name);
    tare_json_put_text(json, "kind", row->function.kind);
    tare_json_put_number(json, "self_seconds", row->function.self_s);
    tare_json_put_number(json, "total_seconds", row->function.total_s);
    put_place(json, row->frame);
    if (row->frame->calls)
        tare_json_put_count(json, "calls", row->frame->calls);
    if (row->frame->line_count > 0) {
        tare_json_put_count(json, "busiest_line", row->function.busiest_line);
        tare_json_open_member(json, "line_seconds", '{');
        for (size_t i = 0; i < row->frame->line_count; i++) {
            char key[24];
            tare_format(key, sizeof key, "%zu", row->frame->lines[i].line);
            tare_json_put_number(json, key, row->frame->lines[i].seconds);
        }
        tare_json_close(json, '}');
    }
    tare_json_close(json, '}');
}

tare_status tare_profile_to_json(char **out, const tare_profile *profile, const tare_run *run)
{
    tare_json_writer json = {0};
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(profile);
    TARE_REQUIRE(run);

    tare_json_open(&json, '{');
    tare_json_run_members(&json, run);
    tare_write_diagnosis_json(&json, profile);
    tare_json_open_member(&json, "functions", '[');
    for (size_t i = 0; i < profile->row_count; i++)
        write_function(&json, &profile->rows[i]);
    tare_json_close(&json, ']');
    tare_json_close(&json, '}');
    tare_buffer_add(&json.out, "\n");
    return tare_buffer_finish(out, &json.out);
}

/* The frames from the root to a call. */
static void list_stack(tare_list *out, const tare_call_tree *tree, size_t call, bool *failed)
{
    out->count = 0;
    for (; call != TARE_ROOT_CALL; call = tree->calls[call].caller)
        *failed |= tare_list_push(out, tree->calls[call].frame, tare_keep) != TARE_OK;
    for (size_t i = 0; i < out->count / 2; i++) {
        void *inner = out->items[i];
        out->items[i] = out->items[out->count - 1 - i];
        out->items[out->count - 1 - i] = inner;
    }
}

/* The format has no escapes, so a semicolon in a name becomes a colon. */
static void add_folded_frame(tare_buffer *out, const tare_frame *frame)
{
    size_t start = out->length;

    tare_add_escaped(out, frame->name);
    if (frame->line && frame->file) {
        tare_buffer_add(out, " (");
        tare_add_escaped(out, basename(frame->file));
        tare_buffer_printf(out, ":%zu)", frame->line);
    }
    for (size_t i = start; i < out->length; i++) {
        if (out->text[i] == ';')
            out->text[i] = ':';
    }
}

tare_status tare_profile_to_folded(char **out, const tare_profile *profile)
{
    tare_buffer text = {0};
    tare_list stack = {0};
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(profile);

    for (size_t call = 1; call < profile->self_s.count; call++) {
        double microseconds = round(1e6 * profile->self_s.values[call]);
        if (microseconds == 0)
            continue;
        list_stack(&stack, &profile->tree, call, &text.failed);
        for (size_t i = 0; i < stack.count; i++) {
            tare_buffer_add(&text, i ? ";" : "");
            add_folded_frame(&text, stack.items[i]);
        }
        tare_buffer_printf(&text, " %.0f\n", microseconds);
    }
    tare_list_clear(&stack, tare_keep);
    return tare_buffer_finish(out, &text);
}

static void write_samples(tare_json_writer *json, const tare_profile *profile)
{
    const tare_doubles *weights = &profile->self_s;
    tare_list stack = {0};

    tare_json_open_member(json, "samples", '[');
    for (size_t call = 1; call < weights->count; call++) {
        if (weights->values[call] == 0)
            continue;
        list_stack(&stack, &profile->tree, call, &json->out.failed);
        tare_json_open_one_line(json, '[');
        for (size_t i = 0; i < stack.count; i++)
            tare_json_count(json, ((const tare_frame *)stack.items[i])->index);
        tare_json_close(json, ']');
    }
    tare_json_close(json, ']');
    tare_list_clear(&stack, tare_keep);

    tare_json_key(json, "weights");
    tare_json_open_one_line(json, '[');
    for (size_t call = 1; call < weights->count; call++) {
        if (weights->values[call] != 0)
            tare_json_number(json, weights->values[call]);
    }
    tare_json_close(json, ']');
}

tare_status tare_profile_to_speedscope(char **out, const tare_profile *profile)
{
    tare_json_writer json = {0};
    const tare_frame *frame;
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(profile);

    tare_json_open(&json, '{');
    tare_json_put_text(&json, "$schema", "https://www.speedscope.app/file-format-schema.json");
    tare_json_put_text(&json, "exporter", "tare " TARE_VERSION);
    tare_json_put_text(&json, "name", profile->name);
    tare_json_open_member(&json, "shared", '{');
    tare_json_open_member(&json, "frames", '[');
    for (size_t i = 0; (frame = tare_table_at(&profile->tree.frames, i)); i++) {
        tare_json_open_one_line(&json, '{');
        tare_json_put_text(&json, "name", frame->name);
        put_place(&json, frame);
        tare_json_close(&json, '}');
    }
    tare_json_close(&json, ']');
    tare_json_close(&json, '}');

    tare_json_open_member(&json, "profiles", '[');
    tare_json_open(&json, '{');
    tare_json_put_text(&json, "type", "sampled");
    tare_json_put_text(&json, "name", profile->name);
    tare_json_put_text(&json, "unit", "seconds");
    tare_json_put_count(&json, "startValue", 0);
    tare_json_put_number(&json, "endValue", tare_weights_sum(&profile->self_s));
    write_samples(&json, profile);
    tare_json_close(&json, '}');
    tare_json_close(&json, ']');
    tare_json_close(&json, '}');
    tare_buffer_add(&json.out, "\n");
    return tare_buffer_finish(out, &json.out);
}
