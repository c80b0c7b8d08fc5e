#include "measure/suite/channel.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <tare/json.h>
#include <unistd.h>

#include "core/base/number.h"

enum {
    LONGEST_HEADING = 40,
    LONGEST_TEXT = 1 << 30
};

static tare_status gone(void)
{
    return tare_fail(TARE_ERR_WORKLOAD, "the other end closed the suite's channel");
}

static tare_status send_all(const tare_channel *channel, const tare_buffer *bytes)
{
    for (size_t sent = 0; sent < bytes->length;) {
        ssize_t more =
            send(channel->socket, bytes->text + sent, bytes->length - sent, MSG_NOSIGNAL);
        if (more < 0 && errno != EINTR)
            return gone();
        sent += more < 0 ? 0 : (size_t)more;
    }
    return TARE_OK;
}

tare_status tare_channel_send(tare_channel *channel, const char *word, const char *format, ...)
{
    tare_buffer frame = {0};
    va_list arguments;

    va_start(arguments, format);
    tare_buffer_printf(&frame, "%s %d\n", word, tare_vformat(NULL, 0, format, arguments));
    va_end(arguments);
    va_start(arguments, format);
    tare_buffer_vprintf(&frame, format, arguments);
    va_end(arguments);
    tare_buffer_add(&frame, "\n");

    tare_status status = frame.failed ? tare_fail_memory() : send_all(channel, &frame);
    tare_buffer_clear(&frame);
    return status;
}

tare_status tare_channel_send_run(tare_channel *channel, const tare_run *run)
{
    char *json;
    TARE_TRY(tare_run_to_json(&json, run));

    tare_status status = tare_channel_send(channel, "run", "%s", json);
    free(json);
    return status;
}

tare_status tare_channel_fill(tare_channel *channel)
{
    char chunk[16384];
    ssize_t length = recv(channel->socket, chunk, sizeof chunk, 0);

    if (length <= 0)
        return length < 0 && errno == EINTR ? TARE_OK : gone();
    tare_buffer_add_bytes(&channel->received, chunk, (size_t)length);
    return channel->received.failed ? tare_fail_memory() : TARE_OK;
}

tare_status tare_channel_take(tare_message *out, tare_channel *channel)
{
    tare_buffer *bytes = &channel->received;

    *out = (tare_message){NULL, ""};
    if (channel->taken > 0) {
        bytes->length -= channel->taken;
        memmove(bytes->text, bytes->text + channel->taken, bytes->length + 1);
        channel->taken = 0;
    }
    if (bytes->length == 0 ||
        (bytes->length < LONGEST_HEADING && !memchr(bytes->text, '\n', bytes->length)))
        return TARE_OK;

    char *gap = bytes->text + strspn(bytes->text, "abcdefghijklmnopqrstuvwxyz"), *text = gap;
    size_t length = *gap == ' ' ? strtoul(gap, &text, 10) : 0;
    if (text == gap || *text++ != '\n' || length > LONGEST_TEXT)
        return tare_fail(TARE_ERR_FORMAT, "'%.*s' does not begin a message of the suite protocol",
                         (int)fmin(LONGEST_HEADING, (double)strcspn(bytes->text, "\n")),
                         bytes->text);

    size_t end = (size_t)(text - bytes->text) + length;
    if (end < bytes->length) {
        *gap = text[length] = '\0';
        *out = (tare_message){bytes->text, text};
        channel->taken = end + 1;
    }
    return TARE_OK;
}

void tare_channel_close(tare_channel *channel)
{
    if (channel->socket >= 0)
        close(channel->socket);
    tare_buffer_clear(&channel->received);
    *channel = (tare_channel){.socket = -1};
}

bool tare_message_is(tare_message message, const char *word)
{
    return message.word && strcmp(message.word, word) == 0;
}

const char *tare_message_numbers(double *out, size_t count, tare_message message)
{
    const char *end = strchrnul(message.text, '\n');
    char *at = (char *)message.text;

    for (size_t i = 0; i < count; i++) {
        out[i] = at < end ? tare_read_double(at, &at) : 0;
        out[i] = fabs(out[i]) < 1e9 ? out[i] : 0; /* so that any of them converts to an int */
    }
    return *end ? end + 1 : end;
}
