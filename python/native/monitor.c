#include "support.h"

PyMethodDef monitor_methods[] = {{0}};
