#include "support.h"

PyMethodDef machine_methods[] = {{0}};
