#include <tare/tare.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    tare_rules *rules;

    if (tare_rules_from_json(&rules, (const char *)data, size, NULL) == TARE_OK)
        tare_rules_free(rules);
    return 0;
}
