#include "data/store/transaction.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_ATTEMPTS = 5
};

typedef struct kept_change {
    tare_store_work *work;
    void *context;
    void (*release)(void *);
} kept_change;

static void free_change(void *item)
{
    kept_change *change = item;

    change->release(change->context);
    free(change);
}

void tare_store_forget_batch(tare_store *store)
{
    tare_list_clear(&store->batch, free_change);
    store->has_unkept_change = false;
}

static tare_status replay(tare_store *store, void *unused)
{
    const kept_change *change;

    (void)unused;
    for (size_t i = 0; (change = tare_list_at(&store->batch, i)); i++)
        TARE_TRY(change->work(store, change->context));
    return TARE_OK;
}

/* In a batch, what came before was lost with the connection too. */
static tare_status attempt(bool *has_begun, tare_store *store, tare_access access,
                           tare_store_work *work, void *context)
{
    bool is_in_batch = tare_db_depth(store->db) == 1;

    *has_begun = false;
    if (is_in_batch && tare_db_was_cut_off(store->db) && !store->has_unkept_change) {
        TARE_TRY(tare_db_resume(store->db));
        *has_begun = true;
        tare_status status = replay(store, NULL);
        if (status != TARE_OK)
            return tare_db_abandon(store->db, status);
    }
    *has_begun = is_in_batch && !store->has_unkept_change;
    TARE_TRY(tare_store_begin(store, access));
    *has_begun |= tare_db_depth(store->db) == 1;
    return tare_db_end(store->db, work(store, context));
}

/* Beginning waits for the server, so there is no use in another attempt if that failed. */
static tare_status persist(tare_store *store, tare_access access, tare_store_work *work,
                           void *context)
{
    for (int count = 1;; count++) {
        bool has_begun;
        tare_status status = attempt(&has_begun, store, access, work, context);
        if (status == TARE_OK || status == TARE_ERR_INTERRUPTED || count == MOST_ATTEMPTS ||
            !has_begun || !tare_db_was_cut_off(store->db))
            return status;
    }
}

tare_status tare_store_transact(tare_store *store, tare_access access, tare_store_work *work,
                                void *context)
{
    TARE_TRY(persist(store, access, work, context));
    store->has_unkept_change |= access == TARE_WRITING && tare_db_depth(store->db) > 0;
    return TARE_OK;
}

tare_status tare_store_change(tare_store *store, tare_store_work *work, void *context,
                              void (*release)(void *))
{
    if (!context)
        return tare_fail_memory();

    tare_status status = persist(store, TARE_WRITING, work, context);
    bool is_wanted =
        status == TARE_OK && tare_db_depth(store->db) > 0 && tare_db_is_on_server(store->db);
    kept_change *change = is_wanted ? malloc(sizeof *change) : NULL;
    if (change)
        *change = (kept_change){work, context, release};
    else
        release(context);
    store->has_unkept_change |=
        is_wanted && tare_list_push(&store->batch, change, change ? free_change : free) != TARE_OK;
    return status;
}

tare_status tare_store_change_with(tare_store *store, tare_store_work *work, const char *first,
                                   const char *second)
{
    size_t sizes[] = {first ? strlen(first) + 1 : 0, second ? strlen(second) + 1 : 0};
    const char **texts = malloc(2 * sizeof *texts + sizes[0] + sizes[1]);

    if (texts) {
        texts[0] = first ? memcpy((char *)(texts + 2), first, sizes[0]) : NULL;
        texts[1] = second ? memcpy((char *)(texts + 2) + sizes[0], second, sizes[1]) : NULL;
    }
    return tare_store_change(store, work, (void *)texts, free);
}

tare_status tare_store_begin_batch(tare_store *store)
{
    TARE_REQUIRE(store);
    return tare_store_begin(store, TARE_WRITING);
}

/* Saving is idempotent by id, so a batch whose commit was interrupted can be sent again. */
tare_status tare_store_end_batch(tare_store *store)
{
    TARE_REQUIRE(store);

    tare_status status = tare_db_end(store->db, TARE_OK);
    if (tare_db_depth(store->db) > 0)
        return status;
    if (status != TARE_OK && status != TARE_ERR_INTERRUPTED && tare_db_was_cut_off(store->db) &&
        !store->has_unkept_change)
        status = persist(store, TARE_WRITING, replay, NULL);
    tare_store_forget_batch(store);
    return status;
}
