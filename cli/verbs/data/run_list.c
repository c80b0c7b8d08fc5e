#include "verbs/data/run_list.h"

#include <string.h>

#include "arena.h"

tare_status copy_run(tare_run **out, const tare_run *run)
{
    char *json;
    tare_status status = tare_run_to_json(&json, run);

    *out = NULL;
    if (status == TARE_OK)
        status = tare_run_parse(out, json, strlen(json), NULL, NULL);
    tare_free(json);
    return status;
}

tare_status run_list_add(run_list *self, const tare_run *run)
{
    self->runs = arena_make_room(self->runs, &self->capacity, self->count, sizeof(tare_run *));
    return copy_run(&self->runs[self->count++], run);
}

void run_list_clear(run_list *self)
{
    while (self->count > 0)
        tare_run_free(self->runs[--self->count]);
}
