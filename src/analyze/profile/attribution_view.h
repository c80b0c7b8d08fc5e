#ifndef TARE_ANALYZE_PROFILE_ATTRIBUTION_VIEW_H
#define TARE_ANALYZE_PROFILE_ATTRIBUTION_VIEW_H

#include "render/document.h"

/* The lines that follow a verdict. Nothing for a Run without explanations, or for NULL. */
void tare_write_explanations(tare_doc *doc, const tare_run *run);

#endif
