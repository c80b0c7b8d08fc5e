#include "support.h"

PyMethodDef store_methods[] = {{0}};
