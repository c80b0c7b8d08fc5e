#ifndef TARE_DATA_STORE_LISTING_H
#define TARE_DATA_STORE_LISTING_H

#include "core/base/array.h"
#include "data/store/store.h"

/* What a query must select first, for tare_listing_add. */
#define TARE_LISTING_COLUMNS \
    "id, timestamp, commit_id, runs.branch, runs.machine, cpu, point_count, number"

typedef struct tare_listed_run {
    tare_run_summary summary;
    int64_t number;
    char texts[];
} tare_listed_run;

/* Queries go from the newest Run back, so `runs` is in that order. A zeroed listing is empty. */
struct tare_listing {
    tare_list runs;
};

int64_t tare_listing_number_in(const tare_rows *row);
tare_status tare_listing_add(tare_listing *listing, const tare_rows *row);
/* Moves a listing to `*out` if `status` is TARE_OK, and otherwise empties it. Returns `status`. */
tare_status tare_listing_finish(tare_listing **out, tare_listing *listing, tare_status status);

#endif
