#ifndef TARE_ANALYZE_PROFILE_VIEW_H
#define TARE_ANALYZE_PROFILE_VIEW_H

#include "render/view.h"

/* A cell. A terminal shortens a long name, unless everything was asked for. */
void tare_doc_function_name(tare_doc *doc, const char *name);
/* Two cells: the time, and its share. */
void tare_doc_time_and_share(tare_doc *doc, tare_style style, double seconds, double whole_s);

#endif
