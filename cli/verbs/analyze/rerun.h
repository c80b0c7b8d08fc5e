#ifndef CLI_VERBS_ANALYZE_RERUN_H
#define CLI_VERBS_ANALYZE_RERUN_H

#include <tare/tare.h>

/* A tare_rerun_callback whose context is a shell command that prints a result file. */
tare_status rerun_with_shell(tare_run **out, void *command, const char *const *names, size_t count);

#endif
