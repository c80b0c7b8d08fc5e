#include "support.h"

PyMethodDef rank_methods[] = {{0}};
