#include "measure/git/python_environment.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "platform/system/program.h"

#define ENVIRONMENT ".tare-python"

extern const unsigned char tare_script_make_environment[], tare_script_import_guard[];

static bool is_python_project(const tare_checkout *checkout, const char *build)
{
    static const char *const files[] = {"pyproject.toml", "setup.py", "setup.cfg"};

    for (size_t i = 0; i < TARE_COUNT_OF(files); i++) {
        if (access(tare_join(checkout->top.text, files[i]).text, F_OK) == 0 ||
            access(tare_join(checkout->folder.text, files[i]).text, F_OK) == 0)
            return true;
    }
    return build && (strstr(build, "pip install") || strstr(build, "pip3 install"));
}

static tare_status prepend(tare_checkout *checkout, const char *variable, const char *folder)
{
    const char *rest = getenv(variable);

    return tare_checkout_change_variable(checkout, "%s=%s%s%s", variable, folder,
                                         rest && *rest ? ":" : "", rest ? rest : "");
}

static tare_status activate(tare_checkout *checkout, const char *folder, const char *own_modules)
{
    checkout->has_python = true;
    TARE_TRY(tare_checkout_change_variable(checkout, "VIRTUAL_ENV=%s", folder));
    TARE_TRY(tare_checkout_change_variable(checkout, "TARE_OWN_MODULES=%s", own_modules));
    return prepend(checkout, "PATH", tare_join(folder, "bin").text);
}

/* It runs where the user is, since pyenv chooses its Python by that. Many a C project has a
 * pyproject.toml for its tools, so a failure is only a warning. */
tare_status tare_make_python_environment(tare_checkout *checkout, tare_repository *repository)
{
    tare_path folder = tare_join(checkout->home.text, ENVIRONMENT),
              found = tare_find_in_path(&(tare_buffer){0}, "python3");
    tare_subprocess subprocess = tare_repository_subprocess(repository, "python3", NULL);
    tare_buffer own_modules = {0};
    if (!*found.text || !is_python_project(checkout, repository->options.build))
        return TARE_OK;

    tare_status status = tare_subprocess_run(
        &own_modules, &subprocess,
        (const char *const[]){found.text, "-c", (const char *)tare_script_make_environment,
                              folder.text, repository->top.text, checkout->top.text,
                              checkout->folder.text, NULL});
    if (status == TARE_OK)
        status = activate(checkout, folder.text, own_modules.text);
    else if (status == TARE_ERR_WORKLOAD)
        status = tare_list_printf(&checkout->warnings,
                                  "There is no Python environment of its own %s, since %s",
                                  checkout->place, tare_last_error());
    tare_buffer_clear(&own_modules);
    return status;
}

/* PYTHONPATH reaches any interpreter, also one that the command names by its path. */
tare_status tare_guard_python_imports(tare_checkout *checkout, const tare_repository *repository)
{
    const char *script = (const char *)tare_script_import_guard;
    tare_path folder = tare_join(checkout->home.text, ENVIRONMENT "/guard");
    tare_path file = tare_join(folder.text, "sitecustomize.py");
    if (!checkout->has_python)
        return TARE_OK;

    TARE_TRY(tare_make_parents(file.text, false));
    TARE_TRY(tare_file_replace(file.text, script, strlen(script)));
    TARE_TRY(tare_checkout_change_variable(checkout, "TARE_REPOSITORY=%s", repository->top.text));
    TARE_TRY(tare_checkout_change_variable(checkout, "TARE_CHECKOUT=%s", checkout->top.text));
    return prepend(checkout, "PYTHONPATH", folder.text);
}
