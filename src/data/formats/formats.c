/* The table of the formats that tare reads. */
#include "data/formats/format.h"

/* X(a) is tare_a_format, which its reader's file defines. */
#define FORMATS(X)   \
    X(run)           \
    X(calibrax)      \
    X(google)        \
    X(hyperfine)     \
    X(pytest)        \
    X(nvbench)       \
    X(llama)         \
    X(go)            \
    X(cargo)         \
    X(nvidia_smi)    \
    X(triton)        \
    X(pyperf)        \
    X(asv)           \
    X(vllm)          \
    X(bencher)       \
    X(github_action) \
    X(table)
#define DECLARE(name) extern const tare_file_format tare_##name##_format;
#define POINT_TO(name) &tare_##name##_format,

FORMATS(DECLARE)
const tare_file_format *const tare_formats[] = {FORMATS(POINT_TO) NULL};

const char *tare_format_name_at(size_t index)
{
    return index < TARE_COUNT_OF(tare_formats) - 1 ? tare_formats[index]->name : NULL;
}

tare_status tare_fail_on_format(tare_status status, const char *problem)
{
    tare_buffer names = {0};

    for (size_t i = 0; tare_formats[i]; i++)
        tare_buffer_printf(&names, "%s%s", i ? ", " : "", tare_formats[i]->name);
    tare_set_error("%s %s", problem, names.failed ? "those known" : names.text);
    tare_buffer_clear(&names);
    return status;
}
