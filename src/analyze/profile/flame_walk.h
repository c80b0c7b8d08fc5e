/* The order in which a flame graph has a tree's calls. */
#ifndef TARE_ANALYZE_PROFILE_FLAME_WALK_H
#define TARE_ANALYZE_PROFILE_FLAME_WALK_H

#include "core/model/call_tree.h"

typedef void tare_flame_visitor(void *context, uint32_t call, size_t depth);

/* Visits each call before its callees, and those by falling total. Only about the `most` widest
 * are visited. False if memory ran out. */
bool tare_walk_flames(const tare_call_tree *tree, const double *totals, size_t most,
                      tare_flame_visitor *visit, void *context);

#endif
