#include "verbs/data/run_list.h"

#include "arena.h"

tare_status run_list_add(run_list *self, const tare_run *run)
{
    self->runs = arena_make_room(self->runs, &self->capacity, self->count, sizeof(tare_run *));
    return tare_run_copy(&self->runs[self->count++], run);
}

void run_list_clear(run_list *self)
{
    while (self->count > 0)
        tare_run_free(self->runs[--self->count]);
}
