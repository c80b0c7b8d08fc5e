#include "platform/system/subprocess.h"

#include <string.h>
#include <unistd.h>

#include "platform/system/launcher.h"
#include "platform/system/memory_file.h"

static tare_status run(tare_launcher *launcher, const tare_subprocess *subprocess,
                       const tare_program *program, int file)
{
    int messages = subprocess->show_output ? STDERR_FILENO : TARE_STREAM_TAIL;
    tare_launch launch = {.program = program,
                          .directory = subprocess->directory,
                          .streams = {TARE_STREAM_NULL, file < 0 ? messages : file, messages},
                          .timeout_s = subprocess->timeout_s,
                          .cpu = -1,
                          .keep_waiting = subprocess->keep_waiting,
                          .context = subprocess->context};
    tare_launch_result result;

    TARE_TRY(tare_launcher_run(&result, launcher, &launch));
    if (!result.start_error && result.wait_status == 0)
        return TARE_OK;

    const char *tail = tare_launcher_tail(launcher);
    return tare_fail(TARE_ERR_WORKLOAD, "%s %s%s%s", subprocess->name,
                     tare_say_ending(&result, subprocess->timeout_s).text,
                     !*tail               ? ""
                     : strchr(tail, '\n') ? ":\n"
                                          : ": ",
                     tail);
}

tare_status tare_subprocess_run(tare_buffer *output, const tare_subprocess *subprocess,
                                const char *const *words)
{
    tare_program program = {0};
    tare_launcher *launcher = NULL;
    int file = -1;
    if (output)
        TARE_TRY(tare_memory_file_open(&file));

    tare_variables_add_all(&program.variables, subprocess->environment);
    tare_status status = tare_program_from_words(&program, words);
    if (status == TARE_OK)
        status = tare_launcher_open(&launcher);
    if (status == TARE_OK)
        status = run(launcher, subprocess, &program, file);
    if (status == TARE_OK && output)
        status = tare_memory_file_read(output, file);
    tare_launcher_close(launcher, true);
    tare_program_clear(&program);
    if (output)
        close(file);
    return status;
}
