#include "data/formats/gzip.h"

#include <string.h>
#include <zlib.h>

static bool is_gzip(const void *bytes, size_t length)
{
    return length >= 2 && memcmp(bytes, "\x1f\x8b", 2) == 0;
}

/* Appending to a gzipped file gives it several members. */
static tare_status inflate_all(tare_buffer *out, z_stream *stream, size_t limit)
{
    for (int result = Z_OK; result != Z_STREAM_END;) {
        unsigned char chunk[16384];
        stream->next_out = chunk;
        stream->avail_out = sizeof chunk;
        result = inflate(stream, Z_NO_FLUSH);
        tare_buffer_add_bytes(out, chunk, sizeof chunk - stream->avail_out);
        if (result == Z_STREAM_END && is_gzip(stream->next_in, stream->avail_in))
            result = inflateReset(stream);
        if (result == Z_MEM_ERROR || out->failed)
            return tare_fail_memory();
        if (result != Z_OK && result != Z_STREAM_END)
            return tare_fail(TARE_ERR_FORMAT, "it is gzipped, and %s",
                             result == Z_BUF_ERROR ? "truncated" : "damaged");
        if (out->length > limit)
            return tare_fail(TARE_ERR_FORMAT, "it unpacks to more than the limit of %zu MiB",
                             limit >> 20);
    }
    return TARE_OK;
}

tare_status tare_gunzip(tare_buffer *bytes, size_t limit)
{
    z_stream stream = {.next_in = (Bytef *)bytes->text, .avail_in = (uInt)bytes->length};
    tare_buffer content = {0};
    if (!is_gzip(bytes->text, bytes->length))
        return TARE_OK;
    if (inflateInit2(&stream, 16 + MAX_WBITS) != Z_OK)
        return tare_fail_memory();

    tare_status status = inflate_all(&content, &stream, limit);
    inflateEnd(&stream);
    tare_buffer_clear(bytes);
    *bytes = content;
    return status;
}
