#include "ml/weights/model_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void unmap(void *item)
{
    tare_model_file *file = item;

    if (file->start)
        munmap((void *)file->start, file->bytes);
    free(file);
}

void tare_model_close(tare_model *model)
{
    tare_table_clear(&model->tensors, free);
    tare_list_clear(&model->mappings, unmap);
}

static tare_status map_descriptor(tare_model_file *file, int descriptor)
{
    struct stat facts;

    if (descriptor < 0 || fstat(descriptor, &facts) != 0)
        return tare_fail(TARE_ERR_SYSTEM, "cannot open: %s", strerror(errno));
    if (!S_ISREG(facts.st_mode))
        return tare_refuse("not a regular file, so it cannot be mapped");
    if ((size_t)facts.st_size < sizeof(uint64_t))
        return tare_refuse("%zu bytes are too few for a model", (size_t)facts.st_size);

    void *start = mmap(NULL, (size_t)facts.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (start == MAP_FAILED)
        return tare_fail(TARE_ERR_SYSTEM, "cannot map: %s", strerror(errno));
    file->start = start;
    file->bytes = (size_t)facts.st_size;
    return TARE_OK;
}

tare_status tare_model_add_tensor(tare_model *model, const tare_tensor *tensor)
{
    const tare_tensor *earlier = tare_table_get(&model->tensors, tensor->name);
    size_t type_size = strlen(tensor->type) + 1;
    if (earlier)
        return tare_refuse("it is in %s too", earlier->file);

    tare_tensor *copy = malloc(sizeof *copy + type_size);
    if (!copy)
        return tare_fail_memory();
    *copy = *tensor;
    copy->type = memcpy(copy + 1, tensor->type, type_size);
    return tare_table_put_named(&model->tensors, &copy->name, copy, free);
}

tare_status tare_tensor_place(tare_tensor *tensor, const tare_model_file *file, size_t data_start,
                              size_t offset)
{
    size_t room = data_start < file->bytes ? file->bytes - data_start : 0;

    if (offset > room || tensor->bytes > room - offset)
        return tare_refuse(
            "it ends at byte %.0f, but the file has %zu of data. Was the download cut short?",
            (double)offset + (double)tensor->bytes, room);
    tensor->data = file->start + (file->bytes - room) + offset;
    return TARE_OK;
}

static int by_place(const void *first, const void *second)
{
    const tare_tensor *a = ((const tare_table_entry *)first)->item,
                      *b = ((const tare_table_entry *)second)->item;

    return a->data != b->data ? (a->data > b->data ? 1 : -1)
                              : (a->bytes > b->bytes) - (a->bytes < b->bytes);
}

/* Otherwise a small file could pass for a model of any size. */
static tare_status check_overlaps(const tare_table_entry *entries, size_t count)
{
    tare_table_entry *sorted = calloc(count, sizeof *sorted);
    tare_status status = TARE_OK;
    if (!sorted)
        return tare_fail_memory();

    qsort(memcpy(sorted, entries, count * sizeof *sorted), count, sizeof *sorted, by_place);
    for (size_t i = 1; status == TARE_OK && i < count; i++) {
        const tare_tensor *before = sorted[i - 1].item, *after = sorted[i].item;
        if (before->data + before->bytes > after->data)
            status =
                tare_refuse("tensors '%.200s' and '%.200s' overlap", before->name, after->name);
    }
    free(sorted);
    return status;
}

tare_status tare_model_add_file(tare_model *model, const char *path)
{
    size_t first = model->tensors.count;
    tare_model_file *file = calloc(1, sizeof *file + strlen(path) + 1);
    TARE_TRY(tare_list_push(&model->mappings, file, unmap));

    memcpy(file->path, path, strlen(path) + 1);
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    tare_status status = map_descriptor(file, descriptor);
    if (descriptor >= 0)
        close(descriptor);
    if (status == TARE_OK) {
        model->is_gguf = memcmp(file->start, "GGUF", 4) == 0;
        status = (model->is_gguf ? tare_read_gguf : tare_read_safetensors)(model, file);
    }
    if (status == TARE_OK && model->tensors.count > first)
        status = check_overlaps(model->tensors.entries + first, model->tensors.count - first);
    return status == TARE_OK ? TARE_OK : tare_fail(status, "%s: %s", path, tare_last_error());
}
