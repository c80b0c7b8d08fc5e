/* All of libtare. Start with <tare/base.h> for the conventions. */
#ifndef TARE_H
#define TARE_H

#include <tare/base.h>
#include <tare/changes.h>
#include <tare/check.h>
#include <tare/clock.h>
#include <tare/command.h>
#include <tare/export.h>
#include <tare/function.h>
#include <tare/history.h>
#include <tare/json.h>
#include <tare/map.h>
#include <tare/measure.h>
#include <tare/pipeline.h>
#include <tare/point.h>
#include <tare/rank.h>
#include <tare/read.h>
#include <tare/report.h>
#include <tare/rules.h>
#include <tare/run.h>
#include <tare/significance.h>
#include <tare/stats.h>
#include <tare/store.h>
#include <tare/timer.h>
#include <tare/units.h>
#include <tare/verdict.h>

#endif
