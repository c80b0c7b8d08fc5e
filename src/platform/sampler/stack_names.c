#include "platform/sampler/stack_names.h"

#include <ctype.h>
#include <dlfcn.h>
#include <string.h>

#include "platform/symbols/demangle.h"

/* `prefixes` are separated by |. */
static bool begins_with(const char *text, const char *prefixes)
{
    for (size_t length; *prefixes; prefixes += length + (prefixes[length] == '|')) {
        length = strcspn(prefixes, "|");
        if (strncmp(text, prefixes, length) == 0)
            return true;
    }
    return false;
}

/* A stripped C library has no names for the versions that it chose for this CPU. If it is ours too,
 * we know where they are. */
static void add_string_function(tare_buffer *out, const tare_code_place *place)
{
    static const char *const names[] = {"memcpy", "memset",  "memcmp", "memchr", "strlen",
                                        "strcmp", "strncmp", "strchr", "strcpy"};
    Dl_info owner;

    for (size_t i = 0; place->has_rules && !out->length && i < TARE_COUNT_OF(names); i++) {
        void *library = dlopen("libc.so.6", RTLD_LAZY | RTLD_NOLOAD);
        char *function = library ? dlsym(library, names[i]) : NULL;
        if (function && dladdr(function, &owner) &&
            strcmp(owner.dli_fname, place->module->path) == 0 &&
            (uint64_t)(function - (char *)owner.dli_fbase) == place->rules.function)
            tare_buffer_add(out, names[i]);
        if (library)
            dlclose(library);
    }
}

/* at::_ops::add__Tensor::call is aten::add_. An overload in lower case cannot be told from a name.
 */
static bool rename_operator(tare_buffer *name)
{
    static const char before[] = "at::_ops::", after[] = "aten::";
    if (!begins_with(name->text, before))
        return false;

    const char *own = name->text + strlen(before);
    size_t length = 0;
    while (own[length] && own[length] != ':' &&
           !(own[length] == '_' && isupper((unsigned char)own[length + 1])))
        length++;
    const char *in_place = *own ? strstr(own + 1, "__") : NULL;
    if (in_place && in_place < own + length && *own != '_')
        length = (size_t)(in_place + 1 - own);
    memmove(stpcpy(name->text, after), own, length);
    name->text[name->length = strlen(after) + length] = '\0';
    return true;
}

/* PyTorch's loops are templates, which only the kernel in their arguments tells apart. */
static void name_kernel(tare_buffer *name, const char *symbol)
{
    static const char left_out[] = "...>";
    const char *end = strstr(symbol, "_kernel"), *begin = end;
    if (!end || name->length < strlen(left_out) ||
        !begins_with(name->text, "c10::function_ref|at::") ||
        strcmp(name->text + name->length - strlen(left_out), left_out) != 0)
        return;

    while (begin > symbol && !isdigit((unsigned char)begin[-1]))
        begin--;
    name->length -= strlen(left_out);
    tare_buffer_printf(name, "%.*s_kernel>", (int)(end - begin), begin);
}

static unsigned roles_of(const char *name, const tare_module *module)
{
    return (begins_with(name, "_PyEval_EvalFrameDefault|_TAIL_CALL_") ? TARE_ROLE_EVALUATOR : 0) |
           (begins_with(name, "gc_collect_|_PyGC_Collect") ? TARE_ROLE_COLLECTOR : 0) |
           (begins_with(name, "c10::impl::|c10::Dispatcher|c10::KernelFunction|at::wrapper_|std::_"
                              "Function_handler|torch::autograd::VariableType::")
                ? TARE_ROLE_DISPATCH
                : 0) |
           (begins_with(basename(module->path), "libgomp|libomp|libiomp") ? TARE_ROLE_OPENMP : 0) |
           (begins_with(module->path, "/proc/") ? TARE_ROLE_AGENT : 0);
}

static void name_code(tare_call_tree *tree, tare_code_place *place)
{
    const char *library = basename(place->module->path);
    bool is_system =
        begins_with(library, "libc.so|libc-|libm.so|libm-|libpthread|ld-linux|linux-vdso|libstdc++|"
                             "libc++|libgcc_s|libjemalloc|libtcmalloc|libmimalloc");
    tare_buffer symbol = {0}, name = {0};

    if (begins_with(library, "libc.so"))
        add_string_function(&symbol, place);
    if (!symbol.length)
        tare_elf_add_name(&symbol, &place->module->elf, place->address);
    if (symbol.length && !symbol.failed) {
        tare_add_function_name(&name, symbol.text);
        name_kernel(&name, symbol.text);
    }
    place->roles = name.length ? 0 : TARE_ROLE_UNNAMED;
    if (!name.length)
        tare_buffer_printf(&name, "[%s]", library);
    tree->failed |= symbol.failed || name.failed;
    if (!name.failed) {
        tare_frame_kind kind = rename_operator(&name) ? TARE_FRAME_OPERATOR
                               : is_system            ? TARE_FRAME_SYSTEM
                                                      : TARE_FRAME_NATIVE;
        place->roles |= roles_of(name.text, place->module);
        place->frame =
            place->roles & TARE_ROLE_OPENMP
                ? tare_tree_other_frame(tree, "[OpenMP]")
                : tare_tree_frame(tree, (tare_frame){name.text, kind, place->module->path});
    }
    tare_buffer_clear(&symbol);
    tare_buffer_clear(&name);
}

tare_native_frame tare_name_place(tare_call_tree *tree, tare_code_place *place)
{
    if (!place)
        return (tare_native_frame){tare_tree_frame(tree, (tare_frame){"[generated code]"}), NULL,
                                   0};
    if (!place->frame)
        name_code(tree, place);
    return (tare_native_frame){place->frame, place->module, place->roles};
}

/* Without the entry point and the C library's way from there to main or a thread's function. */
static size_t count_own_frames(const tare_native_stack *stack)
{
    size_t count = stack->count - 1;

    while (count > 0 && (stack->frames[count - 1].frame->kind == TARE_FRAME_SYSTEM ||
                         stack->frames[count - 1].roles & TARE_ROLE_AGENT))
        count--;
    return count > 0 ? count : stack->count - (stack->count > 1);
}

/* An unnamed frame is part of its caller, if that is in the same module. */
static bool is_noise(const tare_native_stack *stack, size_t index, size_t count)
{
    const tare_native_frame *own = &stack->frames[index];

    return own->roles & (TARE_ROLE_DISPATCH | TARE_ROLE_AGENT) ||
           (own->roles & TARE_ROLE_UNNAMED && index + 1 < count && own[1].module == own->module);
}

uint32_t tare_add_native_stack(tare_call_tree *tree, uint32_t caller,
                               const tare_native_stack *stack, const tare_module *python)
{
    if (tree->failed)
        return TARE_ROOT_CALL;

    size_t count = stack->is_complete && !python ? count_own_frames(stack) : stack->count,
           innermost_operator = 0;
    bool is_between_operators = false;
    while (innermost_operator < count &&
           stack->frames[innermost_operator].frame->kind != TARE_FRAME_OPERATOR)
        innermost_operator++;
    for (size_t i = count; i-- > 0;) {
        const tare_native_frame *own = &stack->frames[i];
        bool is_operator = own->frame->kind == TARE_FRAME_OPERATOR,
             is_python = python && own->module == python;
        if (own->roles & TARE_ROLE_COLLECTOR)
            return tare_tree_call(tree, caller,
                                  tare_tree_other_frame(tree, "[garbage collection]"));
        /* An operator that dispatches to itself again is one call, as is OpenMP within itself. */
        bool is_repeated = (is_operator || own->roles & TARE_ROLE_OPENMP) &&
                           caller != TARE_ROOT_CALL && tree->calls[caller].frame == own->frame;
        bool is_hidden = is_python || is_repeated || (is_between_operators && !is_operator) ||
                         is_noise(stack, i, count);
        if (!is_hidden || (i == 0 && caller == TARE_ROOT_CALL))
            caller = tare_tree_call(tree, caller, own->frame);
        is_between_operators = is_operator ? i > innermost_operator : is_between_operators;
    }
    return caller;
}
