#include "data/store/listing.h"

#include <stdlib.h>
#include <string.h>

enum {
    TEXT_COLUMNS = 6,
    POINT_COUNT_COLUMN = 6,
    NUMBER_COLUMN = 7
};

int64_t tare_listing_number_in(const tare_rows *row)
{
    return tare_rows_integer(row, NUMBER_COLUMN);
}

tare_status tare_listing_add(tare_listing *listing, const tare_rows *row)
{
    const char *texts[TEXT_COLUMNS] = {tare_rows_text(row, 0), tare_rows_text(row, 1)};
    size_t size = sizeof(tare_listed_run);

    for (int i = 0; i < TEXT_COLUMNS; i++) {
        if (texts[i] || (texts[i] = tare_rows_text_or_null(row, i)))
            size += strlen(texts[i]) + 1;
    }
    tare_listed_run *run = malloc(size);
    if (!run)
        return tare_fail_memory();

    char *end = run->texts;
    for (int i = 0; i < TEXT_COLUMNS; i++) {
        const char *text = texts[i];
        if (text) {
            texts[i] = end;
            end = stpcpy(end, text) + 1;
        }
    }
    size_t point_count = (size_t)tare_rows_integer(row, POINT_COUNT_COLUMN);
    run->summary =
        (tare_run_summary){texts[0], texts[1], texts[2], texts[3], texts[4], texts[5], point_count};
    run->number = tare_listing_number_in(row);
    return tare_list_push(&listing->runs, run, free);
}

tare_status tare_listing_finish(tare_listing **out, tare_listing *listing, tare_status status)
{
    if (status == TARE_OK && (*out = malloc(sizeof **out))) {
        **out = *listing;
        *listing = (tare_listing){0};
        return TARE_OK;
    }
    tare_list_clear(&listing->runs, free);
    return status == TARE_OK ? tare_fail_memory() : status;
}

size_t tare_listing_count(const tare_listing *listing)
{
    return listing ? listing->runs.count : 0;
}

const tare_run_summary *tare_listing_at(const tare_listing *listing, size_t index)
{
    size_t count = tare_listing_count(listing);

    return index < count ? tare_list_at(&listing->runs, count - 1 - index) : NULL;
}

void tare_listing_free(tare_listing *listing)
{
    if (listing)
        tare_list_clear(&listing->runs, free);
    free(listing);
}
