/* Where a series moved to a new level. */
#ifndef TARE_CHANGES_H
#define TARE_CHANGES_H

#include <tare/base.h>

TARE_BEGIN_DECLS

TARE_END_DECLS

#endif
