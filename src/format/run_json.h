#ifndef TARE_FORMAT_RUN_JSON_H
#define TARE_FORMAT_RUN_JSON_H

/* Raise this only with a migration and a new fixture in tests/fixtures. */
#define TARE_RUN_FORMAT_VERSION 1

#endif
