#include "core/json/json_writer.h"
#include "data/formats/run/run_json.h"
#include "measure/git/bisection.h"

const char *tare_step_state_name(const tare_bisect_step *step)
{
    static const char *const names[] = {"skipped", "good", "bad"};

    return step->is_unsure ? "unsure" : names[step->state];
}

static void put_comparison(tare_json_writer *json, const char *key,
                           const tare_comparison *comparison)
{
    tare_json_key(json, key);
    if (comparison)
        tare_json_comparison(json, comparison);
    else
        tare_json_text(json, NULL);
}

static void write_step(tare_json_writer *json, const tare_bisect_step *step)
{
    tare_json_open(json, '{');
    tare_json_put_text(json, "commit", step->commit->id);
    tare_json_put_text(json, "subject", step->commit->subject);
    tare_json_put_text(json, "state", tare_step_state_name(step));
    tare_json_put_text(json, "reason", step->reason);
    put_comparison(json, "comparison", step->finding);
    tare_json_close(json, '}');
}

tare_status tare_bisection_to_json(char **out, const tare_bisection *bisection)
{
    static const char *const outcomes[] = {"no_loss", "found", "gradual", "ambiguous", "unsure"};
    tare_json_writer json = {0};
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(bisection);

    const tare_bisection_info *info = &bisection->info;
    tare_json_open(&json, '{');
    tare_json_put_text(&json, "outcome", outcomes[info->outcome]);
    tare_json_put_text(&json, "culprit",
                       info->outcome == TARE_BISECT_FOUND ? info->first_bad : NULL);
    tare_json_put_text(&json, "last_good", info->last_good);
    tare_json_open_member(&json, "candidates", '[');
    for (size_t i = bisection->low + 1; info->first_bad && i <= bisection->high; i++)
        tare_json_text(&json, bisection->commits[i].id);
    tare_json_close(&json, ']');
    put_comparison(&json, "effect", info->effect);
    put_comparison(&json, "total", info->total);
    tare_json_explanations(&json, bisection->explained);
    tare_json_open_member(&json, "steps", '[');
    for (size_t i = 0; i < bisection->steps.count; i++)
        write_step(&json, bisection->steps.items[i]);
    tare_json_close(&json, ']');
    tare_json_close(&json, '}');
    tare_buffer_add(&json.out, "\n");
    return tare_buffer_finish(out, &json.out);
}
