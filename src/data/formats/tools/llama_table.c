/* llama-bench's CSV, which has the fields of its JSON, and its Markdown, which has only those that
 * were changed. */
#include <string.h>

#include "core/base/number.h"
#include "data/formats/table/records.h"
#include "data/formats/text.h"
#include "data/formats/tools/llama.h"

static const char *const fields[][2] = {{"model", "model_type"},
                                        {"size", "model_size"},
                                        {"params", "model_n_params"},
                                        {"backend", "backends"},
                                        {"t/s", "avg_ts"},
                                        {"threads", "n_threads"},
                                        {"ngl", "n_gpu_layers"},
                                        {"ncmoe", "n_cpu_moe"},
                                        {"sm", "split_mode"},
                                        {"nkvo", "no_kv_offload"},
                                        {"fa", "flash_attn"},
                                        {"mmap", "use_mmap"},
                                        {"dio", "use_direct_io"},
                                        {"embd", "embeddings"},
                                        {"nopo", "no_op_offload"},
                                        {"noh", "no_host"},
                                        {"dev", "devices"},
                                        {"ts", "tensor_split"},
                                        {"ot", "tensor_buft_overrides"},
                                        {"fitt", "fit_target"},
                                        {"fitc", "fit_min_ctx"},
                                        {"lm", "load_mode"}};
static const char footer[] = "\nbuild: ";

typedef struct llama_reader {
    tare_source *source;
    tare_records records;
    tare_run_builder builder;
    tare_map test;
    tare_map copies;    /* how often the current table has had each row's settings */
    const char *footer; /* the next one, or "" if there is none */
} llama_reader;

bool tare_is_llama_table(const tare_sheet *sheet)
{
    return tare_sheet_has(sheet, (const char *[]){"model", "test", "t/s", "backend", NULL}) ||
           tare_sheet_has(sheet, (const char *[]){"n_prompt", "n_gen", "avg", "avg_ts", NULL});
}

static const char *field_of(const char *title)
{
    for (size_t i = 0; i < TARE_COUNT_OF(fields); i++) {
        if (strcmp(title, fields[i][0]) == 0)
            return fields[i][1];
    }
    return title;
}

/* "pp512", "tg 128" or "pp512+tg128 @ d4096". */
static tare_status read_name(tare_map *test, const char *name)
{
    static const char *const parts[][2] = {{"pp", "n_prompt"}, {"tg", "n_gen"}, {"@ d", "n_depth"}};

    if (!tare_starts_with(name, "pp") && !tare_starts_with(name, "tg"))
        return tare_fail(TARE_ERR_FORMAT, "'%.40s' is not a test of llama-bench, such as pp512",
                         name);
    for (size_t i = 0; i < TARE_COUNT_OF(parts); i++) {
        const char *part = strstr(name, parts[i][0]);
        size_t count = part ? tare_count_of(tare_read_double(part + strlen(parts[i][0]), NULL)) : 0;
        TARE_TRY(tare_map_set(test, parts[i][1], tare_format_exactly((double)count).text));
    }
    return TARE_OK;
}

/* One table repeats no test. Rows that look alike differ in what is not shown, such as the file. */
static tare_status count_copy(llama_reader *self)
{
    tare_digest settings = {0};
    const char *key;

    if (self->records.begins_table)
        tare_map_clear(&self->copies);
    for (size_t i = 0; (key = tare_map_key_at(&self->test, i)); i++) {
        const char *value = strcmp(key, "avg_ts") == 0 ? "" : tare_map_get(&self->test, key);
        tare_digest_add(&settings, value, strlen(value));
    }

    tare_id id = tare_digest_id(settings);
    tare_number_text copy =
        tare_format_exactly(tare_read_double(tare_map_text(&self->copies, id.text), NULL) + 1);
    TARE_TRY(tare_map_set(&self->copies, id.text, copy.text));
    return tare_map_set(&self->test, "copy", copy.text);
}

/* "build: 8cf427ff (5163)" follows each table. */
static tare_status read_footer(llama_reader *self)
{
    const char *rest = self->records.row.start.text;
    char commit[48];

    if (!self->footer || (*self->footer && self->footer < rest))
        self->footer = strstr(rest, footer) ? strstr(rest, footer) + strlen(footer) : "";
    tare_format(commit, sizeof commit, "%.*s", (int)strspn(self->footer, "0123456789abcdef"),
                self->footer);
    return *commit ? tare_map_set(&self->test, "build_commit", commit) : TARE_OK;
}

static tare_status gather_fields(llama_reader *self)
{
    const tare_map *cells = &self->records.cells;
    const char *title;

    tare_map_clear(&self->test);
    for (size_t i = 0; (title = tare_map_key_at(cells, i)); i++) {
        const char *cell = tare_map_get(cells, title);
        TARE_TRY(strcmp(title, "test") == 0 ? read_name(&self->test, cell)
                                            : tare_map_set(&self->test, field_of(title), cell));
    }
    if (!tare_map_get(cells, "test"))
        return TARE_OK;
    TARE_TRY(count_copy(self));
    return read_footer(self);
}

static tare_status read_row(void *context)
{
    llama_reader *self = context;
    tare_entry *entry;
    TARE_TRY(gather_fields(self));

    if (!tare_llama_continues(self->builder.run, tare_map_get(&self->test, "build_commit"))) {
        TARE_TRY(tare_builder_deliver(&self->builder));
        TARE_TRY(tare_builder_open(&self->builder, self->source, "llama-bench"));
    }
    tare_records_digest(&self->records, &self->builder.digest);
    TARE_TRY(tare_llama_entry(&entry, &self->builder, &self->test));
    return tare_llama_summary(&self->builder, entry, &self->test);
}

static tare_status read_all(llama_reader *self)
{
    TARE_TRY(tare_builder_open(&self->builder, self->source, "llama-bench"));
    TARE_TRY(tare_records_read(&self->records, self->source, read_row, self));
    if (self->records.is_truncated)
        TARE_TRY(tare_run_add_warning(self->builder.run, TARE_TRUNCATED));
    return tare_builder_deliver(&self->builder);
}

tare_status tare_read_llama_table(tare_sheet *sheet)
{
    llama_reader self = {sheet->source, tare_records_of(sheet, "t/s|avg_ts")};
    tare_status status = read_all(&self);

    tare_records_clear(&self.records);
    tare_builder_close(&self.builder);
    tare_map_clear(&self.test);
    tare_map_clear(&self.copies);
    return status;
}
