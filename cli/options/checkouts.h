/* The options of the verbs that build revisions. */
#ifndef CLI_OPTIONS_CHECKOUTS_H
#define CLI_OPTIONS_CHECKOUTS_H

#include "options/verb.h"

typedef struct checkout_settings {
    const char *build, *keep_in;
    word_list overlays, links;
} checkout_settings;

#define KEEP_BUILDS_OPTION(offset)                                                     \
    {                                                                                  \
        "keep-builds", 0, "FOLDER", OPTION_TEXT, offset,                               \
            "Build in FOLDER and keep the builds, so that later ones are incremental." \
    }

extern const option_group checkout_options;

/* The name of an option that was given, or NULL. */
const char *checkout_option_given(const checkout_settings *settings);

tare_checkout_options plan_checkouts(const checkout_settings *settings, bool show_output,
                                     tare_progress_fn *progress);

#endif
