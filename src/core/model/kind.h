/* What kind of result a Run holds, which chooses its view. docs/data/format.md lists the kinds. */
#ifndef TARE_CORE_MODEL_KIND_H
#define TARE_CORE_MODEL_KIND_H

#include <tare/run.h>

/* As stated, or else as inferred. A new Run's is "results". */
const char *tare_run_kind(const tare_run *run);
/* False for a NULL Run. */
bool tare_run_is(const tare_run *run, const char *kind);
/* NULL for a Run that was read without one, which is then written without one too. */
const char *tare_run_stated_kind(const tare_run *run);
tare_status tare_run_set_kind(tare_run *run, const char *kind);

/* For readers, once the Run is whole: files from before `kind` existed show it by their shape. */
void tare_run_infer_kind(tare_run *run);

#endif
