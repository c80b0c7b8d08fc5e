/* Both sides must never run one build. They would if their builds wrote to one place outside the
 * checkouts, such as an install prefix or CARGO_TARGET_DIR. */
#ifndef TARE_MEASURE_GIT_SHARED_BUILD_H
#define TARE_MEASURE_GIT_SHARED_BUILD_H

#include "measure/git/checkout.h"

/* Right after the build: notes the state of the files outside that `line` would run. */
tare_status tare_note_outside_files(tare_checkout *checkout, const char *line);

/* Fails if the later build changed such a file, or left the earlier one's program in place. */
tare_status tare_check_builds_apart(const tare_checkout *one, const tare_checkout *other);

#endif
