/* Numbers and units as people and spreadsheets type them. */
#ifndef TARE_DATA_FORMATS_TABLE_CELL_H
#define TARE_DATA_FORMATS_TABLE_CELL_H

#include <tare/base.h>

typedef enum tare_cell_kind {
    TARE_CELL_EMPTY,
    TARE_CELL_MISSING, /* NaN, n/a, #DIV/0! */
    TARE_CELL_NUMBER,
    TARE_CELL_AMBIGUOUS, /* 1,234 with no decimal mark to go by */
    TARE_CELL_TEXT
} tare_cell_kind;

typedef struct tare_cell {
    tare_cell_kind kind;
    double value;      /* NaN unless it is a number */
    double deviation;  /* after a ±, in the value's unit; or NaN */
    char mark;         /* the decimal mark that its spelling proves, or 0 */
    char unit[48];     /* what follows the number, or "" */
    bool has_decimals; /* also of text that begins with a number, as in "1.5 (0.2)" */
} tare_cell;

/* `mark` is '.', ',' or 0, and matters only where the spelling leaves it open. */
tare_cell tare_read_cell(const char *text, char mark);

/* tare's spelling of a unit that it knows, given in one letter case throughout; otherwise NULL. */
const char *tare_known_unit(const char *text);
bool tare_is_rate(const char *unit);

#endif
