/* Finds the few of many patterns that may match a text. Each is filed under one short piece of its
 * literal text, which whatever it matches must contain. A zeroed index is empty. */
#ifndef TARE_CORE_BASE_PATTERN_INDEX_H
#define TARE_CORE_BASE_PATTERN_INDEX_H

#include "core/base/table.h"

enum {
    TARE_MOST_PIECES_FOUND = 64
};

typedef struct tare_pattern_index {
    tare_table pieces;
    size_t count;
    unsigned lengths; /* a bit for each length that a piece has */
} tare_pattern_index;

/* Patterns are numbered from 0 as they are added. NULL matches anything. After a failure the index
 * is as it was. */
tare_status tare_pattern_index_add(tare_pattern_index *index, const char *pattern);
void tare_pattern_index_clear(tare_pattern_index *index);

typedef struct tare_pattern_search {
    const struct tare_pattern_numbers *found[TARE_MOST_PIECES_FOUND];
    size_t positions[TARE_MOST_PIECES_FOUND], found_count;
    size_t count; /* of the patterns that it will give */
    bool gives_all;
} tare_pattern_search;

void tare_pattern_search_begin(tare_pattern_search *search, const tare_pattern_index *index,
                               const char *text);
/* The numbers of the patterns that may match, in rising order, and then SIZE_MAX. */
size_t tare_pattern_search_next(tare_pattern_search *search);

#endif
