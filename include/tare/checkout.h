/* A revision of a git repository, built in a temporary folder. Nothing in the repository or its
 * working copy is written to. See docs/measure/versions.md. */
#ifndef TARE_CHECKOUT_H
#define TARE_CHECKOUT_H

#include <tare/measure.h>

TARE_BEGIN_DECLS

typedef struct tare_checkout tare_checkout;

typedef struct tare_checkout_options {
    size_t size;
    const char *repository; /* any folder in it; default the working directory */
    const char *build;      /* a shell command to run in the checkout, or NULL */
    bool show_output;       /* pass what the build prints to standard error */
    tare_progress_fn *progress;
    void *progress_context;
    /* Each is NULL, or paths relative to `repository` that end in NULL: */
    const char *const *overlays; /* the working copy's files, which replace the revision's */
    const char *const *links;    /* what git ignores and is linked in, such as data */
    /* A folder to build in instead, where builds are kept and later ones are incremental; or NULL.
     */
    const char *keep_in;
} tare_checkout_options;
#define TARE_CHECKOUT_OPTIONS_INIT                                                     \
    {                                                                                  \
        sizeof(tare_checkout_options), NULL, NULL, false, NULL, NULL, NULL, NULL, NULL \
    }

/* A NULL revision is the working copy as it is now, without the files that git ignores; at most
 * 8 GiB. TARE_ERR_WORKLOAD says that the build failed. */
TARE_API tare_status tare_checkout_open(tare_checkout **out, const char *revision,
                                        const tare_checkout_options *options);
/* Removes the folder, unless it is kept. So does the end of this process, however that comes. */
TARE_API void tare_checkout_close(tare_checkout *checkout);

typedef struct tare_checkout_info {
    const char *commit;
    const char *folder; /* the one that stands for `repository` */
} tare_checkout_info;

TARE_API const tare_checkout_info *tare_checkout_get_info(const tare_checkout *checkout);

TARE_END_DECLS

#endif
