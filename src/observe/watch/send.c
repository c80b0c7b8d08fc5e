/* The watched program's end of the pipe. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <tare/watch.h>
#include <unistd.h>

#include "core/base/number.h"
#include "observe/alert/gauge.h"

tare_status tare_feed(const char *metric, double value)
{
    const char *path = getenv(TARE_FEED_VARIABLE);
    TARE_REQUIRE(metric);
    TARE_TRY(tare_check_gauge_name(metric));
    if (!path || !*path)
        return tare_fail(TARE_ERR_UNAVAILABLE, "%s is not set", TARE_FEED_VARIABLE);

    /* Being a reader too rules out both waiting for one and SIGPIPE. */
    int pipe = open(path, O_RDWR | O_APPEND | O_NONBLOCK | O_CLOEXEC);
    if (pipe < 0)
        return tare_fail(TARE_ERR_UNAVAILABLE, "%s: cannot open: %s", path, strerror(errno));

    char line[128];
    int length = tare_format(line, sizeof line, "%s %.17g\n", metric, value);
    tare_status status = TARE_OK;
    if (write(pipe, line, (size_t)length) != length)
        status = tare_fail(TARE_ERR_UNAVAILABLE, "%s: cannot write: %s", path, strerror(errno));
    close(pipe);
    return status;
}
