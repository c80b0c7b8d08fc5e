/* The profiles of a baseline and a candidate, pair by pair, in one tree of functions by name. */
#ifndef TARE_ANALYZE_PROFILE_PAIRED_PROFILES_H
#define TARE_ANALYZE_PROFILE_PAIRED_PROFILES_H

#include "core/model/call_tree.h"

typedef struct tare_profile_pair {
    double totals_s[2];
    size_t count;
    float differences_s[]; /* the candidate's less the baseline's, by frame; 0 past `count` */
} tare_profile_pair;

/* A zeroed one is empty. */
typedef struct tare_paired_profiles {
    tare_call_tree tree;
    tare_doubles self_s[2]; /* by call, summed over the pairs */
    tare_list pairs;
    tare_doubles pending_s[2]; /* by call */
    struct {
        uint32_t *calls; /* ours, by those of the side's own tree */
        size_t count, capacity;
    } maps[2];
} tare_paired_profiles;

void tare_paired_profiles_clear(tare_paired_profiles *self);

/* One side of the next pair, times `factor`. A side always comes with the same tree, which may have
 * grown. */
void tare_paired_profiles_set(tare_paired_profiles *self, size_t side, const tare_call_tree *tree,
                              const tare_doubles *self_s, double factor);
tare_status tare_paired_profiles_end_pair(tare_paired_profiles *self);

/* The call that answers for this one's self time. That of the kernel and of the standard libraries
 * is their caller's, and that of a PyTorch kernel is its operator's. */
uint32_t tare_owner_of(const tare_call_tree *tree, uint32_t call);

#endif
