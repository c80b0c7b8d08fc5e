/* Profiled pairs of functions, in this process. */
#include "core/base/seconds.h"
#include "measure/runner/explainer.h"
#include "measure/runner/function_subject.h"
#include "platform/device/clock.h"

typedef struct function_explainer {
    tare_explainer explainer;
    tare_function_subject *baseline;
} function_explainer;

static tare_status take_turn(function_explainer *self, tare_explained *subject, size_t side)
{
    const tare_function_subject *function = side ? subject->context : self->baseline;
    tare_profiled_work work = {tare_now_s(), .cpu_s = NAN};
    tare_batch batch;

    do {
        TARE_TRY(tare_time_batch(&batch, &function->function, &tare_host_clock, function->calls,
                                 function->removes_preemption));
        work.time_s += batch.elapsed_s - batch.preempted_s;
        work.calls += (double)function->calls;
    } while ((work.to_s = tare_now_s()) < work.from_s + TARE_PROFILED_TURN_S);
    tare_explainer_add_work(&self->explainer, subject, side, work);
    return tare_session_report(&self->explainer.session);
}

static tare_status run_round(tare_rounds *rounds, const size_t *order, size_t count)
{
    function_explainer *self = (function_explainer *)rounds;

    for (size_t i = 0; i < count; i++) {
        tare_explained *subject = &self->explainer.subjects[order[i]];
        while (tare_explained_wants_work(subject)) {
            size_t first = tare_random_next(&rounds->session->random) & 1;
            TARE_TRY(take_turn(self, subject, first));
            TARE_TRY(take_turn(self, subject, !first));
        }
        TARE_TRY(tare_explainer_end_pair(&self->explainer, subject));
    }
    return TARE_OK;
}

tare_status tare_explain_functions(tare_function_subject *functions, size_t count)
{
    const tare_session *session = functions->subject.session;
    function_explainer self = {.baseline = functions};

    for (size_t i = 1; i < count; i++)
        tare_explainer_add_candidate(&self.explainer, &functions[i].subject);
    return tare_explainer_run(&self.explainer, session, true, run_round);
}
