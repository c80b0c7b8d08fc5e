#include "support.h"

PyMethodDef alert_methods[] = {{0}};
