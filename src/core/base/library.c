#include "core/base/library.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

#include "core/base/error.h"
#include "core/base/fork_guard.h"

static tare_status load(tare_library *library)
{
    void *handle = dlopen(library->file, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (!handle)
        return tare_fail(TARE_ERR_UNAVAILABLE, "%s (%s)", library->remedy, dlerror());

    for (size_t i = 0; i < library->symbol_count; i++) {
        const tare_symbol *symbol = &library->symbols[i];
        void *address = dlsym(handle, symbol->name);
        if (!address && symbol->older_name)
            address = dlsym(handle, symbol->older_name);
        if (!address && symbol->need == TARE_SYMBOL_REQUIRED)
            return tare_fail(TARE_ERR_UNAVAILABLE, "%s lacks %s: install a later version",
                             library->file, symbol->name);
        /* POSIX makes pointers to functions and to data alike. */
        memcpy((void **)library->pointers + i, &address, sizeof address);
    }
    library->loaded = true;
    return TARE_OK;
}

tare_status tare_library_load(tare_library *library)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

    TARE_TRY(tare_fork_guard_enter());
    pthread_mutex_lock(&lock);
    tare_status status = library->loaded ? TARE_OK : load(library);
    pthread_mutex_unlock(&lock);
    tare_fork_guard_leave();
    return status;
}
