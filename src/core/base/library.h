/* Loading a driver or libpq at run time, so that one binary works with or without it.
 *
 * A driver's header lists its functions once, as X(need, name, older name, result, parameters).
 * That list gives a struct of pointers, the table that fills it, and the tests of both. */
#ifndef TARE_CORE_BASE_LIBRARY_H
#define TARE_CORE_BASE_LIBRARY_H

#include <tare/base.h>

/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declarator */
#define TARE_POINTER_FIELD(need, name, older_name, result, parameters) result(*name) parameters;
#define TARE_SYMBOL_ROW(need, name, older_name, result, parameters) \
    {TARE_SYMBOL_##need, #name, older_name},

typedef struct tare_symbol {
    enum {
        TARE_SYMBOL_REQUIRED,
        TARE_SYMBOL_OPTIONAL /* its pointer stays NULL */
    } need;
    const char *name, *older_name;
} tare_symbol;

typedef struct tare_library {
    const char *file;
    const char *remedy; /* what to do if it is absent */
    const tare_symbol *symbols;
    size_t symbol_count;
    void *pointers; /* a struct with one for each symbol, in their order */
    bool loaded;
} tare_library;

/* Once loaded it stays so, because drivers start threads. Any thread may call this. */
tare_status tare_library_load(tare_library *library);

#endif
