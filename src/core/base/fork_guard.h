/* Sections that a fork must not interrupt, since the child would inherit locks that nobody there
 * can release. A fork waits a little for them to end. If they do not, the child cannot enter any.
 */
#ifndef TARE_CORE_BASE_FORK_GUARD_H
#define TARE_CORE_BASE_FORK_GUARD_H

#include <tare/base.h>

/* Sections may be nested, and may end in another thread. */
tare_status tare_fork_guard_enter(void);
void tare_fork_guard_leave(void);

#endif
