#include "data/formats/trace/json_stream.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "core/json/json.h"

enum {
    MOST_TEXT_BYTES = 1 << 20
};

static void stop(tare_json_stream *self, tare_status status)
{
    self->status = status;
    self->at = self->end;
}

/* Whether there is a character at `at`. */
static bool fill(tare_json_stream *self)
{
    if (self->at < self->end)
        return true;
    if (self->status != TARE_OK || (self->status = tare_check_interrupt()) != TARE_OK)
        return false;

    int length = gzread(self->file, self->chunk, sizeof self->chunk - 1), error;
    self->bytes_before += (size_t)(self->end - self->chunk);
    self->at = self->chunk;
    self->end = self->chunk + (length > 0 ? length : 0);
    self->chunk[self->end - self->chunk] = '"';
    gzerror(self->file, &error);
    if (length <= 0 && error != Z_OK)
        stop(self, error == Z_ERRNO ? tare_fail(TARE_ERR_SYSTEM, "cannot read: %s", strerror(errno))
                                    : tare_fail(TARE_ERR_FORMAT, "it is gzipped, and %s",
                                                error == Z_BUF_ERROR ? "truncated" : "damaged"));
    return length > 0;
}

tare_status tare_stream_open(tare_json_stream **out, const char *path)
{
    gzFile file = strcmp(path, "-") == 0 ? gzdopen(dup(STDIN_FILENO), "r") : gzopen(path, "re");
    if (!file)
        return tare_fail(errno == ENOENT ? TARE_ERR_NOT_FOUND : TARE_ERR_SYSTEM, "cannot open: %s",
                         strerror(errno));

    tare_json_stream *self = *out = calloc(1, sizeof *self);
    if (!self) {
        gzclose(file);
        return tare_fail_memory();
    }
    self->file = file;
    self->at = self->end = self->chunk;
    if (fill(self) && strncmp(self->at, "\xef\xbb\xbf", 3) == 0)
        self->at += 3;
    return TARE_OK;
}

void tare_stream_close(tare_json_stream *self)
{
    if (!self)
        return;
    gzclose(self->file);
    tare_buffer_clear(&self->key);
    free(self);
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

int tare_stream_peek(tare_json_stream *self)
{
    do {
        while (self->at < self->end && is_blank(*self->at))
            self->at++;
    } while (self->at == self->end && fill(self));
    return self->at < self->end ? (unsigned char)*self->at : EOF;
}

void tare_stream_refuse(tare_json_stream *self, const char *problem)
{
    bool has_ended = !fill(self);
    size_t byte = self->bytes_before + (size_t)(self->at - self->chunk);

    if (self->status == TARE_OK)
        stop(self, tare_fail(TARE_ERR_FORMAT, "at byte %zu: %s", byte,
                             has_ended ? "it stops too soon. Is it truncated?" : problem));
}

static bool take(tare_json_stream *self, char wanted)
{
    bool is_next = tare_stream_peek(self) == wanted;

    self->at += is_next;
    return is_next;
}

static void keep(tare_buffer *out, tare_json_stream *self, const char *end)
{
    if (out)
        tare_buffer_add_bytes(out, self->at, (size_t)(end - self->at));
    self->at = end;
    if (out && out->failed)
        stop(self, tare_fail_memory());
    else if (out && out->length > MOST_TEXT_BYTES)
        tare_stream_refuse(self, "a name is longer than the limit of 1 MiB");
}

/* From within it, to past its end. Returns whether it has escapes, which `out` gets as they are. */
static bool pass_string(tare_buffer *out, tare_json_stream *self)
{
    bool has_escapes = false;

    while (fill(self)) {
        const char *end = self->at;
        while (*end != '"' && *end != '\\')
            end++;
        keep(out, self, end);
        if (self->at == self->end)
            continue;
        if (take(self, '"'))
            return has_escapes;
        has_escapes = true;
        for (int i = 0; i < 2 && fill(self); i++)
            keep(out, self, self->at + 1);
    }
    tare_stream_refuse(self, "");
    return false;
}

/* Text with a bad escape stays as it is: PyTorch has written paths with bare backslashes. */
static void unescape(tare_buffer *text)
{
    tare_buffer quoted = {0};
    tare_json *value = NULL;

    tare_buffer_printf(&quoted, "\"%s\"", text->text);
    if (!quoted.failed && tare_json_parse(&value, quoted.text, quoted.length, 2) == TARE_OK) {
        text->length = 0;
        tare_buffer_add(text, tare_json_as_text(value));
    }
    tare_json_free(value);
    tare_buffer_clear(&quoted);
}

static bool is_in_word(char c)
{
    return (c >= '0' && c <= '9') || ((c | 32) >= 'a' && (c | 32) <= 'z') || c == '.' || c == '-' ||
           c == '+';
}

static void pass_word(tare_buffer *out, tare_json_stream *self)
{
    if (tare_stream_peek(self) == EOF || !is_in_word(*self->at))
        tare_stream_refuse(self, "expected a string or a number");
    while (fill(self) && is_in_word(*self->at)) {
        const char *end = self->at;
        while (is_in_word(*end))
            end++;
        keep(out, self, end);
    }
}

void tare_stream_text(tare_buffer *out, tare_json_stream *self)
{
    out->length = 0;
    if (!take(self, '"'))
        pass_word(out, self);
    else if (pass_string(out, self) && self->status == TARE_OK)
        unescape(out);
}

void tare_stream_skip(tare_json_stream *self)
{
    size_t depth = 0;

    do {
        int next = tare_stream_peek(self);
        bool opens = next == '{' || next == '[', closes = next == '}' || next == ']';
        if (take(self, '"')) {
            pass_string(NULL, self);
        } else if (opens || (depth > 0 && (closes || next == ',' || next == ':'))) {
            depth = depth + opens - closes;
            self->at++;
        } else {
            pass_word(NULL, self);
        }
    } while (depth > 0 && self->status == TARE_OK);
}

static bool has_next(tare_json_stream *self, size_t *count, const char *brackets)
{
    if (*count == 0 && !take(self, brackets[0]))
        tare_stream_refuse(self, *brackets == '{' ? "expected an object" : "expected an array");
    if (take(self, brackets[1]))
        return false;
    if ((*count)++ > 0 && !take(self, ','))
        tare_stream_refuse(self, "expected a comma");
    return self->status == TARE_OK;
}

bool tare_stream_member(tare_json_stream *self, size_t *count)
{
    if (!has_next(self, count, "{}"))
        return false;
    tare_stream_text(&self->key, self);
    if (!take(self, ':'))
        tare_stream_refuse(self, "expected a colon");
    return self->status == TARE_OK;
}

bool tare_stream_item(tare_json_stream *self, size_t *count)
{
    return has_next(self, count, "[]");
}
