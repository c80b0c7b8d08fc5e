#include "options/checkouts.h"

#define AT(member) offsetof(checkout_settings, member)

const option_group checkout_options = {
    "Checkouts",
    (const option_spec[]){
        {"build", 'b', "CMD", OPTION_TEXT, AT(build), "Run CMD in each checkout first."},
        {"overlay", 0, "PATH", OPTION_LIST, AT(overlays),
         "Lay the working copy's PATH over each commit, so that all run the same benchmarks. May "
         "be repeated."},
        {"link", 0, "PATH", OPTION_LIST, AT(links),
         "Link PATH, which git ignores, into each checkout. May be repeated."},
        KEEP_BUILDS_OPTION(AT(keep_in)),
        {0},
    },
};

const char *checkout_option_given(const checkout_settings *settings)
{
    return settings->build            ? "build"
           : settings->overlays.count ? "overlay"
           : settings->links.count    ? "link"
           : settings->keep_in        ? "keep-builds"
                                      : NULL;
}

tare_checkout_options plan_checkouts(const checkout_settings *settings, bool show_output,
                                     tare_progress_fn *progress)
{
    return (tare_checkout_options){.size = sizeof(tare_checkout_options),
                                   .build = settings->build,
                                   .show_output = show_output,
                                   .progress = progress,
                                   .overlays = settings->overlays.words,
                                   .links = settings->links.words,
                                   .keep_in = settings->keep_in};
}
