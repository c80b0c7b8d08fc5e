#include "core/base/pattern_index.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/array.h"

enum {
    LONGEST_PIECE = 12
};

typedef struct tare_pattern_numbers {
    size_t *values, count, capacity;
} tare_pattern_numbers;

typedef struct piece {
    char text[LONGEST_PIECE + 1];
} piece;

static piece piece_of(const char *text, size_t length)
{
    piece cut = {""};

    memcpy(cut.text, text, length);
    return cut;
}

static void free_numbers(void *numbers)
{
    free(((tare_pattern_numbers *)numbers)->values);
    free(numbers);
}

/* The piece that the fewest others have taken, and of those the longest. The last wins a tie, since
 * names tend to differ at their ends. */
static piece choose_piece(const tare_pattern_index *index, const char *pattern)
{
    piece best = {""};
    size_t least = SIZE_MAX;

    for (size_t run; pattern && *(pattern += strspn(pattern, "*?")); pattern += run) {
        run = strcspn(pattern, "*?");
        size_t length = run < LONGEST_PIECE ? run : LONGEST_PIECE;
        for (size_t at = 0; at + length <= run; at++) {
            piece each = piece_of(pattern + at, length);
            const tare_pattern_numbers *taken = tare_table_get(&index->pieces, each.text);
            size_t count = taken ? taken->count : 0;
            if (count < least || (count == least && length >= strlen(best.text)))
                best = each, least = count;
        }
    }
    return best;
}

tare_status tare_pattern_index_add(tare_pattern_index *index, const char *pattern)
{
    piece chosen = choose_piece(index, pattern);

    if (!tare_table_get(&index->pieces, chosen.text))
        TARE_TRY(tare_table_put(&index->pieces, chosen.text,
                                calloc(1, sizeof(tare_pattern_numbers)), free));

    tare_pattern_numbers *numbers = tare_table_get(&index->pieces, chosen.text);
    TARE_TRY(
        tare_reserve(&numbers->values, &numbers->capacity, numbers->count + 1, sizeof(size_t)));
    numbers->values[numbers->count++] = index->count++;
    index->lengths |= 1U << strlen(chosen.text);
    return TARE_OK;
}

void tare_pattern_index_clear(tare_pattern_index *index)
{
    tare_table_clear(&index->pieces, free_numbers);
    *index = (tare_pattern_index){0};
}

static void add_found(tare_pattern_search *search, const tare_pattern_numbers *numbers)
{
    for (size_t i = 0; i < search->found_count; i++)
        numbers = search->found[i] == numbers ? NULL : numbers;
    search->gives_all |= numbers && search->found_count == TARE_MOST_PIECES_FOUND;
    if (!numbers || search->gives_all)
        return;
    search->positions[search->found_count] = 0;
    search->found[search->found_count++] = numbers;
    search->count += numbers->count;
}

void tare_pattern_search_begin(tare_pattern_search *search, const tare_pattern_index *index,
                               const char *text)
{
    size_t total = strlen(text);

    search->found_count = search->count = search->positions[0] = 0;
    search->gives_all = false;
    for (size_t length = 0; length <= LONGEST_PIECE && length <= total; length++) {
        size_t starts = !(index->lengths >> length & 1) ? 0 : length ? total - length + 1 : 1;
        for (size_t at = 0; at < starts && !search->gives_all; at++)
            add_found(search, tare_table_get(&index->pieces, piece_of(text + at, length).text));
    }
    search->count = search->gives_all ? index->count : search->count;
}

size_t tare_pattern_search_next(tare_pattern_search *search)
{
    size_t least = SIZE_MAX, *position = NULL;
    if (search->gives_all)
        return search->positions[0] < search->count ? search->positions[0]++ : SIZE_MAX;

    for (size_t i = 0; i < search->found_count; i++) {
        const tare_pattern_numbers *numbers = search->found[i];
        if (search->positions[i] < numbers->count &&
            numbers->values[search->positions[i]] < least) {
            position = &search->positions[i];
            least = numbers->values[*position];
        }
    }
    if (position)
        ++*position;
    return least;
}
