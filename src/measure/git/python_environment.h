/* A Python environment for one checkout, over the current one. The two scripts in python/ do the
 * work, under the user's own interpreter. */
#ifndef TARE_MEASURE_GIT_PYTHON_ENVIRONMENT_H
#define TARE_MEASURE_GIT_PYTHON_ENVIRONMENT_H

#include "measure/git/checkout.h"

/* Before the build. It does nothing unless the checkout is of a Python project. */
tare_status tare_make_python_environment(tare_checkout *checkout, tare_repository *repository);

/* After the build, whose tools may well import what is shared. */
tare_status tare_guard_python_imports(tare_checkout *checkout, const tare_repository *repository);

#endif
