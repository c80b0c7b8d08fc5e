#include <stdatomic.h>

#include "core/base/error.h"
#include "core/base/seconds.h"

static const double period_s = 0.05;

static bool (*_Atomic check)(void);

void tare_set_interrupt_check(bool (*go_on)(void))
{
    check = go_on;
}

tare_status tare_check_interrupt(void)
{
    static _Thread_local double asked_at_s;
    bool (*go_on)(void) = check;
    double now_s = go_on ? tare_seconds(CLOCK_MONOTONIC_COARSE) : 0;
    if (!go_on || now_s - asked_at_s < period_s)
        return TARE_OK;

    asked_at_s = now_s;
    return go_on() ? TARE_OK : tare_fail(TARE_ERR_INTERRUPTED, "interrupted");
}
