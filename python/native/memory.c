#include "support.h"

PyMethodDef memory_methods[] = {{0}};
