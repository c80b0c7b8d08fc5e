/* The first line is a rule, and the rest is what a program feeds in. */
#include <stdlib.h>
#include <string.h>
#include <tare/tare.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *rule = strndup((const char *)data, size), *text;
    tare_watch *watch;

    if (rule && tare_watch_open(&watch, NULL) == TARE_OK) {
        rule[strcspn(rule, "\n")] = '\0';
        tare_watch_parse_rule(watch, rule);
        tare_watch_feed_text(watch, (const char *)data, size);
        if (tare_watch_dashboard(&text, watch, false) == TARE_OK && strchr(text, '\033'))
            abort();
        tare_free(text);
        tare_watch_close(watch);
    }
    free(rule);
    return 0;
}
