/* Keeping a folder like another, without disturbing what a build has added to it. */
#ifndef TARE_PLATFORM_SYSTEM_MIRROR_H
#define TARE_PLATFORM_SYSTEM_MIRROR_H

#include <tare/base.h>

/* Files of equal content keep their times, and changed ones get the present, so that `make` does
 * what is needed. The file `manifest` lists what was mirrored, to remove what has since gone. */
tare_status tare_mirror_folder(const char *source, const char *target, const char *manifest);

/* With all that is in it. It need not exist. */
tare_status tare_remove_folder(const char *path);

#endif
