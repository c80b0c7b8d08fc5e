#include "support.h"

PyMethodDef check_methods[] = {{0}};
