#include "platform/symbols/demangle.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/library.h"

enum {
    MOST_TEMPLATE_BYTES = 32,
    LONG_SYMBOL_BYTES = 200,
    RUST_HASH_DIGITS = 16
};

static struct {
    char *(*demangle)(const char *symbol, char *buffer, size_t *size, int *status);
} cxx;

static tare_library cxx_library = {"libstdc++.so.6", "install libstdc++",
                                   &(const tare_symbol){TARE_SYMBOL_REQUIRED, "__cxa_demangle"}, 1,
                                   &cxx};

static bool take(const char **at, const char *text)
{
    bool is_there = strncmp(*at, text, strlen(text)) == 0;

    *at += is_there ? strlen(text) : 0;
    return is_there;
}

/* Just past the bracket that closes the one at `at`. */
static const char *past_brackets(const char *at, char closing)
{
    char opening = *at;

    for (size_t depth = 0; *at; at++) {
        depth += *at == opening;
        if (*at == closing && at[-1] != '-' && --depth == 0)
            return at + 1;
    }
    return at;
}

/* Just past the symbol or the type that follows "operator". */
static const char *past_operator(const char *at)
{
    if (*at == ' ')
        return at + strcspn(at, "(");
    return take(&at, "()") ? at : at + strspn(at, "<>=!+-*/%&|^~[],");
}

static void add_shortened(tare_buffer *out, const char *name)
{
    size_t start = out->length;

    for (const char *at = name, *from; *(from = at);) {
        if ((at == name || strchr(": ", at[-1])) && take(&at, "operator")) {
            at = past_operator(at);
            tare_buffer_add_bytes(out, from, (size_t)(at - from));
            at += at[0] == ' ' && at[1] == '<';
        } else if (take(&at, "(anonymous namespace)::") || take(&at, " const") || take(&at, " &") ||
                   take(&at, " [")) {
            at = at[-1] == '[' ? "" : at + (*at == '&');
        } else if (*at == '(' || *at == '[') {
            at = past_brackets(at, *at == '(' ? ')' : ']');
        } else if (*at == '<') {
            at = past_brackets(at, '>');
            tare_buffer_printf(out, "%.*s", MOST_TEMPLATE_BYTES < at - from ? 5 : (int)(at - from),
                               MOST_TEMPLATE_BYTES < at - from ? "<...>" : from);
        } else if (*at++ == ' ') {
            out->length = start; /* that was the return type */
        } else {
            tare_buffer_add_bytes(out, from, 1);
        }
    }
    tare_buffer_add(out, "");
}

/* Where Rust's "::h" and its hash begin, or NULL. */
static const char *find_rust_hash(const char *name)
{
    const char *last = strrchr(name, ':');

    return last && last > name && last[1] == 'h' && strlen(last + 2) == RUST_HASH_DIGITS &&
                   strspn(last + 2, "0123456789abcdef") == RUST_HASH_DIGITS
               ? last - 1
               : NULL;
}

static void add_rust_path(tare_buffer *out, const char *at, const char *end)
{
    static const char *const escapes[][2] = {
        {"_$LT$", "<"},  {"$LT$", "<"},  {"$GT$", ">"},  {"$RF$", "&"},  {"$C$", ","},
        {"$LP$", "("},   {"$RP$", ")"},  {"$u20$", " "}, {"$u5b$", "["}, {"$u5d$", "]"},
        {"_$u7b$", "{"}, {"$u7b$", "{"}, {"$u7d$", "}"}, {"..", "::"}};

    while (at < end) {
        size_t i = 0;
        while (i < TARE_COUNT_OF(escapes) && !take(&at, escapes[i][0]))
            i++;
        if (i < TARE_COUNT_OF(escapes))
            tare_buffer_add(out, escapes[i][1]);
        else
            tare_buffer_add_bytes(out, at++, 1);
    }
}

/* The demangler gives up on the longest names, but they begin as _ZN3c1012function_refI does. */
static void add_leading_names(tare_buffer *out, const char *at)
{
    for (char *end; *at >= '1' && *at <= '9';) {
        size_t length = strtoul(at, &end, 10);
        length = strnlen(end, length);
        at = end + length;
        tare_buffer_printf(out, "%.*s%s", (int)length, end,
                           *at >= '1' && *at <= '9' ? "::" : "<...>");
    }
}

void tare_add_function_name(tare_buffer *out, char *symbol)
{
    static const char *const suffixes[] = {"@",        ".cold",    ".isra.",     ".constprop.",
                                           ".part.",   ".llvm.",   ".lto_priv.", ".localalias",
                                           ".__uniq.", "._omp_fn."};
    char *found, *name = NULL;
    int status;

    for (size_t i = 0; i < TARE_COUNT_OF(suffixes); i++) {
        if ((found = strstr(symbol, suffixes[i])) && found > symbol)
            *found = '\0';
    }
    if (strncmp(symbol, "_Z", 2) == 0 && tare_library_load(&cxx_library) == TARE_OK)
        name = cxx.demangle(symbol, NULL, NULL, &status);
    if (!name && strlen(symbol) > LONG_SYMBOL_BYTES && strncmp(symbol, "_ZN", 3) == 0)
        add_leading_names(out, symbol + 3);
    else if (!name)
        tare_buffer_add(out, symbol);
    else if (find_rust_hash(name))
        add_rust_path(out, name, find_rust_hash(name));
    else
        add_shortened(out, name);
    free(name);
}
