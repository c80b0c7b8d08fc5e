#include "support.h"

PyMethodDef gpu_methods[] = {{0}};
