#include "core/base/table.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/array.h"
#include "core/base/error.h"

enum {
    LARGEST_UNINDEXED = 8
};

/* FNV-1a, folded because its low bits are weak. */
static size_t hash(const char *key)
{
    uint64_t state = 0xcbf29ce484222325;

    for (; *key; key++)
        state = (state ^ (unsigned char)*key) * 0x100000001b3;
    return (size_t)(state ^ (state >> 32));
}

/* The slot that holds `key`, or the empty one where it belongs. */
static size_t *find_slot(const tare_table *table, const char *key)
{
    size_t mask = table->slot_count - 1;
    size_t at = hash(key) & mask;

    while (table->slots[at] && strcmp(table->entries[table->slots[at] - 1].key, key) != 0)
        at = (at + 1) & mask;
    return &table->slots[at];
}

static tare_table_entry *find(const tare_table *table, const char *key)
{
    if (table->slots) {
        size_t position = *find_slot(table, key);
        return position ? &table->entries[position - 1] : NULL;
    }
    for (size_t i = 0; i < table->count; i++) {
        if (strcmp(table->entries[i].key, key) == 0)
            return &table->entries[i];
    }
    return NULL;
}

/* Without memory for an index, lookups fall back to scanning. */
static void rebuild_index(tare_table *table)
{
    free(table->slots);
    table->slots = NULL;
    table->slot_count = 0;
    if (table->count <= LARGEST_UNINDEXED)
        return;

    size_t slot_count = 1;
    while (slot_count < 3 * table->count)
        slot_count *= 2;
    table->slots = calloc(slot_count, sizeof *table->slots);
    if (!table->slots)
        return;
    table->slot_count = slot_count;
    for (size_t i = 0; i < table->count; i++)
        *find_slot(table, table->entries[i].key) = i + 1;
}

tare_status tare_table_put(tare_table *table, const char *key, void *item, void (*release)(void *))
{
    if (!item)
        return tare_fail_memory();

    tare_table_entry *entry = find(table, key);
    if (entry) {
        release(entry->item);
        entry->item = item;
        return TARE_OK;
    }

    char *own_key = strdup(key);
    if (!own_key || tare_reserve(&table->entries, &table->capacity, table->count + 1,
                                 sizeof *entry) != TARE_OK) {
        free(own_key);
        release(item);
        return tare_fail_memory();
    }
    table->entries[table->count++] = (tare_table_entry){own_key, item};
    if (!table->slots || 2 * table->count > table->slot_count)
        rebuild_index(table);
    else
        *find_slot(table, key) = table->count;
    return TARE_OK;
}

tare_status tare_table_put_named(tare_table *table, const char **name, void *item,
                                 void (*release)(void *))
{
    const tare_table_entry *replaced = find(table, *name);

    TARE_TRY(tare_table_put(table, *name, item, release));
    *name = (replaced ? replaced : &table->entries[table->count - 1])->key;
    return TARE_OK;
}

void *tare_table_get(const tare_table *table, const char *key)
{
    const tare_table_entry *entry = find(table, key);

    return entry ? entry->item : NULL;
}

void *tare_table_at(const tare_table *table, size_t index)
{
    return index < table->count ? table->entries[index].item : NULL;
}

void tare_table_remove(tare_table *table, const char *key, void (*release)(void *))
{
    tare_table_entry *entry = find(table, key);
    if (!entry)
        return;

    free(entry->key);
    release(entry->item);
    table->count--;
    memmove(entry, entry + 1, (size_t)(table->entries + table->count - entry) * sizeof *entry);
    rebuild_index(table);
}

void tare_table_clear(tare_table *table, void (*release)(void *))
{
    for (size_t i = 0; i < table->count; i++) {
        free(table->entries[i].key);
        release(table->entries[i].item);
    }
    free(table->entries);
    free(table->slots);
    *table = (tare_table){0};
}
