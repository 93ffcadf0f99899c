#include "preload/sampling/sampler.h"

#include "preload/host/clock.h"
#include "preload/host/process.h"
#include "preload/sampling/counters.h"
#include "preload/sampling/gate.h"
#include "preload/sampling/idle.h"
#include "preload/sampling/survey.h"
#include "preload/sampling/window.h"
#include "preload/table/kernels.h"
#include "preload/visit/visit.h"
#include "preload/watch/watch.h"

#define LEAST_TRIAL_NS (100 * MILLISECONDS)
#define LONGEST_TRIAL_NS (2 * SECONDS)

static void close_window(void)
{
    if (!window_is_open())
        return;
    struct hold hold = hold_begin(NULL);
    window_close();
    hold_end(hold, window_device(), BUDGET_RANKED);
}

void sampler_let_pass(struct thread *thread)
{
    close_window();
    if (thread)
        thread->launching = true;
    gate_open();
    gate_unlock();
}

void sampler_interrupt(void)
{
    if (!gate_closed)
        return;
    gate_lock();
    sampler_let_pass(NULL);
}

static void check_pointers(const struct sample *sample)
{
    struct kernel *kernel = row_kernel(sample->row);
    uint64_t words[MAX_ARGUMENT_WORDS];

    if (!kernel_may_wait(kernel) || kernel->excluded || kernel->points_outside ||
        !(process_use.host_memory || process_use.shared_memory))
        return;
    uint32_t count = arguments_gather(kernel, sample->arguments, words);
    bool outside =
        arguments_point_outside(words, count, (CUdevice)sample->place.device->facts.ordinal);
    table_lock();
    kernel->points_outside = outside;
    table_unlock();
}

static struct decision decide(struct sample *sample)
{
    table_lock();
    bool first_sight =
        row_current(sample->row)->launches == 0 && !row_kernel(sample->row)->excluded;
    table_unlock();
    struct circumstances now = survey_circumstances(first_sight);

    table_lock();
    sample->row = row_current(sample->row);
    struct candidate candidate = survey_candidate(sample->row);
    window_describe(&now, sample->place, sample->row);
    struct decision decision = policy_decide(&candidate, &now);
    survey_note(sample->row, decision);
    bool untimed = survey_demands_trace(sample->row);
    table_unlock();

    sample->budget =
        candidate.wanted || decision.action == ACTION_RIDE || decision.action == ACTION_BYPASS
            ? BUDGET_RANKED
            : BUDGET_EAGER;
    if (untimed && !watch_is_timing())
        visit_demand_trace();
    return decision;
}

static void decline(struct row *row, enum reason reason)
{
    table_lock();
    row_current(row)->samples.reason = reason;
    /* The next ranking brings it back, so a GPU that is never idle is not asked at every launch. */
    POKE(row->attention, row->launches < 4 * (uint64_t)WATCHED_LAUNCHES);
    table_unlock();
}

static bool prepare(struct sample *sample, struct decision decision)
{
    bool (*take_context)(CUcontext) =
        decision.action == ACTION_TRIAL ? idle_take_context : visit_take_context;

    if (decision.action != ACTION_BYPASS && !take_context(sample->place.context)) {
        decline(sample->row, counters_unavailable() ? counters_unavailable() : REASON_NEVER_IDLE);
        return false;
    }
    if (decision.action == ACTION_TRIAL)
        close_window();
    sample->hold = hold_begin(decision.action == ACTION_TRIAL ? NULL : row_kernel(sample->row));
    if (decision.action == ACTION_TRIAL ||
        window_admit(sample->place, sample->stream, sample->row, decision))
        return true;
    hold_end(sample->hold, sample->place.device, sample->budget);
    if (counters_unavailable())
        decline(sample->row, counters_unavailable());
    return false;
}

void sampler_begin(struct sample *sample)
{
    struct decision decision = {.action = ACTION_LAUNCH};
    CUcontext pushed;

    gate_lock();
    if (sample->row && driver.context_push(sample->place.context) == CUDA_SUCCESS) {
        idle_note_context(sample->place.context);
        visit_step(sample->place.context);
        check_pointers(sample);
        while ((decision = decide(sample)).action == ACTION_RANK)
            survey_rank_now(sample->place.context);
        if (decision.action != ACTION_LAUNCH && !prepare(sample, decision))
            decision.action = ACTION_LAUNCH;
        if (decision.action == ACTION_LAUNCH)
            driver.context_pop(&pushed);
    }
    sample->action = decision.action;
    if (sample->action == ACTION_LAUNCH)
        sampler_let_pass(sample->thread);
}

static uint64_t trial_patience_ns(double duration_ns)
{
    uint64_t patience_ns = LEAST_TRIAL_NS + (uint64_t)(2 * duration_ns);

    return patience_ns < LONGEST_TRIAL_NS ? patience_ns : LONGEST_TRIAL_NS;
}

static void judge_trial(const struct sample *sample)
{
    struct kernel *kernel = row_kernel(sample->row);

    table_lock();
    double duration_ns = row_current(sample->row)->times.typical_ns;
    table_unlock();
    bool finished = idle_wait(sample->place.context, trial_patience_ns(duration_ns));
    if (!finished)
        process_use.may_be_blocked = true;
    table_lock();
    kernel->trials_passed += finished;
    kernel->trials_failed += !finished;
    if (!finished)
        row_current(sample->row)->samples.reason = REASON_WAITS;
    table_unlock();
}

void sampler_end(struct sample *sample, CUresult result)
{
    CUcontext pushed;

    if (sample->action != ACTION_TRIAL)
        window_launched(result == CUDA_SUCCESS, clock_now_ns() - sample->hold.began_ns);
    else if (result == CUDA_SUCCESS)
        judge_trial(sample);
    hold_end(sample->hold, sample->action == ACTION_TRIAL ? NULL : sample->place.device,
             sample->budget);
    driver.context_pop(&pushed);
    if (!window_is_open())
        gate_open();
    gate_unlock();
}
