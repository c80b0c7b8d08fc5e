#include "support.h"

PyMethodDef read_methods[] = {{0}};
