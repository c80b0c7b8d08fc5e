/* The program's interpreter: finding it, and having PyTorch's optimizers mark their steps. */
#include <dlfcn.h>
#include <stdlib.h>
#include <time.h>

#include "platform/agent/agent.h"

/* Several optimizers may share a step, which therefore ends when one of them comes round again. */
static const char step_hook[] =
    "import sys\n"
    "torch, seen = sys.modules['torch'], set()\n"
    "def mark_step(optimizer, *_):\n"
    "    try:\n"
    "        if torch.compiler.is_compiling():\n"
    "            return\n"
    "        if id(optimizer) in seen or not seen:\n"
    "            seen.clear()\n"
    "            mark(torch.get_num_threads(), not optimizer.param_groups[0]['params'][0].is_cpu)\n"
    "        seen.add(id(optimizer))\n"
    "    except Exception:\n"
    "        pass\n"
    "sys.modules['torch.optim.optimizer'].register_optimizer_step_post_hook(mark_step)\n";

/* From Python.h. */
enum {
    FILE_INPUT = 257,
    METH_VARARGS = 1
};

typedef struct method_def {
    const char *name;
    void *(*function)(void *self, void *arguments);
    int flags;
    const char *doc;
} method_def;

/* By Python's names. An object is a void *. */
#define FUNCTIONS(X)                                                          \
    X(const char *, Py_GetVersion, (void))                                    \
    X(void *, PyGILState_GetThisThreadState, (void))                          \
    X(int, PyGILState_Check, (void))                                          \
    X(int, Py_IsInitialized, (void))                                          \
    X(int, Py_AddPendingCall, (int (*)(void *), void *))                      \
    X(void *, PyImport_GetModuleDict, (void))                                 \
    X(void *, PyDict_GetItemString, (void *, const char *))                   \
    X(void *, PyEval_GetBuiltins, (void))                                     \
    X(void *, PyCFunction_NewEx, (method_def *, void *, void *))              \
    X(void *, PyRun_StringFlags, (const char *, int, void *, void *, void *)) \
    X(int, PyArg_ParseTuple, (void *, const char *, ...))                     \
    X(void *, Py_BuildValue, (const char *, ...))                             \
    X(void, Py_DecRef, (void *))                                              \
    X(void, PyErr_Clear, (void))
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration */
#define DECLARE(result, name, parameters) result(*name) parameters;
#define FIND(result, name, parameters) \
    has_all &= (*(void **)&python.name = dlsym(RTLD_DEFAULT, #name)) != NULL;

static struct {
    FUNCTIONS(DECLARE)
} python;

static int minor_version; /* 0 unless its frames can be read */
static uint64_t code_type;
static tare_described_codes described;

static atomic_bool has_pytorch, is_hook_due = true;
static int attempts_left = 100; /* the module may be only half imported */

void find_python(tare_sample_pool *pool)
{
    bool has_all = true;
    char *rest;

    FUNCTIONS(FIND)
    code_type = (uintptr_t)dlsym(RTLD_DEFAULT, "PyCode_Type");
    bool is_free_threaded = dlsym(RTLD_DEFAULT, "_Py_MergeZeroLocalRefcount");
    dlerror();
    if (!python.Py_GetVersion)
        return;

    const char *version = python.Py_GetVersion();
    long minor = strtol(version, &rest, 10) == 3 ? strtol(rest + 1, NULL, 10) : 0;
    minor_version = has_all && !is_free_threaded && tare_can_copy_python(minor) ? (int)minor : 0;
    if (minor_version ||
        atomic_fetch_or(&pool->troubles, TARE_TROUBLE_PYTHON) & TARE_TROUBLE_PYTHON)
        return;
    size_t length = strcspn(version, " ") % (sizeof pool->unknown_python - 1);
    memcpy(pool->unknown_python, version, length);
    pool->unknown_python[length] = is_free_threaded ? 't' : '\0';
}

void note_module(const char *path)
{
    if (strstr(path, "/libtorch_python.so"))
        has_pytorch = true;
}

/* The first process to take a step is the one that is followed. */
static void mark_step(tare_sample_pool *pool, const void *facts)
{
    tare_step_marks *marks = &pool->steps;
    int pid = getpid(), nobody = 0;
    struct timespec now;
    if (!atomic_compare_exchange_strong(&marks->pid, &nobody, pid) && marks->pid != pid)
        return;

    clock_gettime(CLOCK_MONOTONIC, &now);
    marks->facts = *(const tare_step_facts *)facts;
    marks->times_ns[marks->count % TARE_STEP_MARKS] = now.tv_sec * 1000000000 + now.tv_nsec;
    marks->count++;
}

static void *mark(void *self, void *arguments)
{
    tare_step_facts facts;
    (void)self;
    if (!python.PyArg_ParseTuple(arguments, "ip", &facts.threads, &facts.is_on_gpu))
        return NULL;

    with_pool(mark_step, &facts);
    return python.Py_BuildValue("");
}

/* Python calls this between two instructions of its main thread. */
static int add_step_hook(void *unused)
{
    static method_def method = {"mark", mark, METH_VARARGS};
    (void)unused;
    if (!python.PyDict_GetItemString(python.PyImport_GetModuleDict(), "torch.optim.optimizer")) {
        is_hook_due = true;
        return 0;
    }

    void *names = python.Py_BuildValue("{sOsN}", "__builtins__", python.PyEval_GetBuiltins(),
                                       "mark", python.PyCFunction_NewEx(&method, NULL, NULL));
    void *result =
        names ? python.PyRun_StringFlags(step_hook, FILE_INPUT, names, names, NULL) : NULL;
    is_hook_due = !result && --attempts_left > 0;
    python.PyErr_Clear();
    python.Py_DecRef(result);
    python.Py_DecRef(names);
    return 0;
}

void add_python(tare_slot *slot, tare_sample_pool *pool)
{
    tare_sample_header *header = &slot->header;

    header->python_thread = minor_version ? (uintptr_t)python.PyGILState_GetThisThreadState() : 0;
    if (!header->python_thread)
        return;
    header->python_minor = minor_version;
    header->python_address = code_type;
    header->may_train = pool->follows_training && has_pytorch && header->tid == header->pid;
    tare_copy_python_frames(slot, &described, pool->salt);
    tare_note_described(&described, slot);

    /* Adding a pending call takes a lock, which a thread holds only while it has the GIL. */
    if (header->may_train && is_hook_due && python.Py_IsInitialized() && !python.PyGILState_Check())
        is_hook_due = python.Py_AddPendingCall(add_step_hook, NULL) != 0;
}
