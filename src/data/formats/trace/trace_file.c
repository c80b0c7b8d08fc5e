/* Chrome's trace format, as PyTorch's Kineto fills it. Only complete events ("ph": "X") count. */
#include "data/formats/trace/trace_file.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/number.h"
#include "data/formats/text.h"
#include "data/formats/trace/json_stream.h"

#define NOT_A_TRACE "it is not a trace of torch.profiler: "

enum {
    MOST_EVENTS = 200000000,
    MOST_TRACKS = 1 << 16
};

/* So that a start and a duration add up within 64 bits of nanoseconds. */
static const int64_t most_microseconds = 4000000000000000;

typedef enum field {
    PHASE,
    CATEGORY,
    NAME,
    PID,
    TID,
    START,
    DURATION,
    CORRELATION, /* within "args" */
    FIELDS
} field;

typedef struct trace_reader {
    tare_trace_file *out;
    tare_call_tree *tree;
    tare_json_stream *stream;
    tare_buffer fields[FIELDS];
    size_t events;
} trace_reader;

static char *text_of(const trace_reader *self, field which)
{
    return self->fields[which].length ? self->fields[which].text : "";
}

/* Those with capitals are from before PyTorch 1.13. */
static tare_event_category category_of(const char *category, const char *name)
{
    static const char *const spellings[TARE_TRACED_CATEGORIES] = {
        "python_function",
        "user_annotation",
        "cpu_op|operator",
        "cuda_runtime|cuda_driver|runtime",
        "kernel",
        "kernel",
        "gpu_memcpy|gpu_memset|memcpy|memset"};
    tare_event_category found = 0;

    while (found < TARE_TRACED_CATEGORIES && !tare_is_one_of(category, spellings[found]))
        found++;
    return found == TARE_TRACED_KERNEL && (strstr(name, "nccl") || strstr(name, "rccl"))
               ? TARE_TRACED_COMMUNICATION
               : found;
}

/* Microseconds since 1970 with three decimals are more digits than a double holds. */
static bool read_ns(int64_t *out, const char *text)
{
    char *end;
    int64_t whole = strtoll(text, &end, 10), fraction_ns = 0;

    for (int worth = 100 * (*end == '.'); (*end == '.' || tare_is_digit(*end)) && *text != '-';
         end++) {
        fraction_ns += *end == '.' ? 0 : worth * (*end - '0');
        worth /= *end == '.' ? 1 : 10;
    }
    if (!*end && end != text && whole > -most_microseconds && whole < most_microseconds) {
        *out = 1000 * whole + fraction_ns;
        return true;
    }

    double value = tare_read_double(text, &end);
    bool is_read = !*end && end != text && fabs(value) < (double)most_microseconds;
    *out = is_read ? llround(1000 * value) : 0;
    return is_read;
}

/* "train.py(14): augment", or "<built-in method add of Tensor object at 0x7f…>". */
static tare_frame python_frame(char *name)
{
    char *address = strstr(name, " at 0x"), *rest = strstr(name, "): "),
         *line = rest ? memrchr(name, '(', (size_t)(rest - name)) : NULL;

    if (address)
        memcpy(address, ">", 2);
    if (address || !line)
        return (tare_frame){name, TARE_FRAME_PYTHON};
    *line = '\0';
    return (tare_frame){rest + 3, TARE_FRAME_PYTHON, name, strtoul(line + 1, NULL, 10)};
}

static tare_frame frame_of(char *name, tare_event_category category)
{
    static const tare_frame_kind kinds[] = {
        TARE_FRAME_PYTHON, TARE_FRAME_OTHER,  TARE_FRAME_OPERATOR, TARE_FRAME_NATIVE,
        TARE_FRAME_KERNEL, TARE_FRAME_KERNEL, TARE_FRAME_OTHER};

    return category == TARE_TRACED_PYTHON ? python_frame(name)
                                          : (tare_frame){name, kinds[category]};
}

static tare_status find_track(tare_track **out, trace_reader *self, bool is_gpu)
{
    tare_table *tracks = &self->out->tracks;
    tare_buffer *key = &self->fields[PID];

    tare_buffer_add(key, is_gpu ? "\n" : " ");
    tare_buffer_add(key, is_gpu ? "" : text_of(self, TID));
    if (key->failed)
        return tare_fail_memory();
    if ((*out = tare_table_get(tracks, key->text)))
        return TARE_OK;
    if (tracks->count == MOST_TRACKS)
        return tare_fail(TARE_ERR_FORMAT, "it has more than the limit of %d threads", MOST_TRACKS);

    tare_track *added = calloc(1, sizeof *added);
    if (added)
        added->is_gpu = is_gpu;
    TARE_TRY(tare_table_put(tracks, key->text, added, free));
    *out = tare_table_get(tracks, key->text);
    return TARE_OK;
}

static tare_status keep_event(trace_reader *self)
{
    char *name = text_of(self, NAME);
    tare_event_category category = category_of(text_of(self, CATEGORY), name);
    tare_traced_event event = {.correlation =
                                   (uint32_t)strtoull(text_of(self, CORRELATION), NULL, 10)};
    int64_t duration_ns;
    tare_track *track;
    if (strcmp(text_of(self, PHASE), "X") != 0 || category == TARE_TRACED_CATEGORIES)
        return TARE_OK;
    if (!*name || !read_ns(&event.start_ns, text_of(self, START)) ||
        !read_ns(&duration_ns, text_of(self, DURATION))) {
        tare_stream_refuse(self->stream, "an event needs a name, and numbers as its ts and dur");
        return self->stream->status;
    }
    if (++self->events > MOST_EVENTS)
        return tare_fail(TARE_ERR_FORMAT, "it has more than the limit of %d events", MOST_EVENTS);

    event.end_ns = event.start_ns + (duration_ns > 0 ? duration_ns : 0);
    if (tare_starts_with(name, TARE_STEP_FRAME "#")) {
        name[strlen(TARE_STEP_FRAME)] = '\0';
        category = TARE_TRACED_ANNOTATION;
        TARE_TRY(tare_traced_push(&self->out->steps, event));
    }

    const tare_frame *frame = tare_tree_frame(self->tree, frame_of(name, category));
    if (!frame)
        return tare_fail_memory();
    event.frame = (uint32_t)frame->index;
    TARE_TRY(find_track(&track, self, category >= TARE_TRACED_KERNEL));
    return tare_traced_push(&track->of[category], event);
}

static void read_arguments(trace_reader *self)
{
    for (size_t count = 0; tare_stream_member(self->stream, &count);) {
        if (strcmp(self->stream->key.text, "correlation") == 0)
            tare_stream_text(&self->fields[CORRELATION], self->stream);
        else
            tare_stream_skip(self->stream);
    }
}

static tare_status read_event(trace_reader *self)
{
    static const char *const keys[] = {"ph", "cat", "name", "pid", "tid", "ts", "dur"};
    tare_json_stream *stream = self->stream;

    for (size_t i = 0; i < FIELDS; i++)
        self->fields[i].length = 0;
    for (size_t count = 0; tare_stream_member(stream, &count);) {
        size_t which = 0;
        while (which < TARE_COUNT_OF(keys) && strcmp(stream->key.text, keys[which]) != 0)
            which++;
        if (which < TARE_COUNT_OF(keys))
            tare_stream_text(&self->fields[which], stream);
        else if (strcmp(stream->key.text, "args") == 0 && tare_stream_peek(stream) == '{')
            read_arguments(self);
        else
            tare_stream_skip(stream);
    }
    TARE_TRY(stream->status);
    return keep_event(self);
}

static tare_status read_events(trace_reader *self)
{
    for (size_t count = 0; tare_stream_item(self->stream, &count);)
        TARE_TRY(read_event(self));
    return self->stream->status;
}

static tare_status read_file(trace_reader *self)
{
    tare_json_stream *stream = self->stream;
    int first = tare_stream_peek(stream);
    TARE_TRY(stream->status);
    if (first != '{' && first != '[')
        return tare_fail(TARE_ERR_FORMAT, NOT_A_TRACE "%s",
                         first == EOF ? "it is empty" : "it is not JSON in UTF-8");

    if (first == '[')
        TARE_TRY(read_events(self));
    for (size_t count = 0; first == '{' && tare_stream_member(stream, &count);) {
        if (strcmp(stream->key.text, "traceEvents") == 0)
            TARE_TRY(read_events(self));
        else
            tare_stream_skip(stream);
    }
    if (self->events > 0 && tare_stream_peek(stream) != EOF)
        tare_stream_refuse(stream, "more follows the trace. Give one at a time");
    TARE_TRY(stream->status);
    return self->events > 0
               ? TARE_OK
               : tare_fail(TARE_ERR_FORMAT, NOT_A_TRACE "it has no operators and no kernels");
}

tare_status tare_trace_file_read(tare_trace_file *out, tare_call_tree *tree, const char *path)
{
    trace_reader self = {out, tree};
    TARE_TRY(tare_stream_open(&self.stream, path));

    tare_status status = read_file(&self);
    tare_stream_close(self.stream);
    for (size_t i = 0; i < FIELDS; i++)
        tare_buffer_clear(&self.fields[i]);
    tare_traced_sort(&out->steps);
    for (size_t i = 0; i < out->tracks.count; i++) {
        for (size_t k = 0; k < TARE_TRACED_CATEGORIES; k++)
            tare_traced_sort(&((tare_track *)tare_table_at(&out->tracks, i))->of[k]);
    }
    return status;
}
