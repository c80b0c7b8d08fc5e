/* Items by name, in insertion order, with constant-time lookup. A zeroed table is empty. */
#ifndef TARE_CORE_BASE_TABLE_H
#define TARE_CORE_BASE_TABLE_H

#include <tare/base.h>

typedef struct tare_table_entry {
    char *key;
    void *item;
} tare_table_entry;

typedef struct tare_table {
    tare_table_entry *entries;
    size_t count, capacity;
    size_t *slots; /* hash index of entry positions plus one; NULL while a scan is as fast */
    size_t slot_count;
} tare_table;

/* Takes `item` even on failure, and releases any item that it replaces. NULL counts as a failed
 * allocation. */
tare_status tare_table_put(tare_table *table, const char *key, void *item, void (*release)(void *));
/* The same for an item that holds its key in `*name`, which is pointed at the table's copy. */
tare_status tare_table_put_named(tare_table *table, const char **name, void *item,
                                 void (*release)(void *));
void *tare_table_get(const tare_table *table, const char *key);
/* NULL past the end. */
void *tare_table_at(const tare_table *table, size_t index);
/* Takes time in proportion to the table if the key is present. */
void tare_table_remove(tare_table *table, const char *key, void (*release)(void *));
void tare_table_clear(tare_table *table, void (*release)(void *));

#endif
