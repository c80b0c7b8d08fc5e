#include "support.h"

PyMethodDef change_methods[] = {{0}};
