/* Gets and gives back the GPU's counters, and knows why they cannot be had. */
#include "preload/visit/internal.h"

#include <math.h>

#define FIRST_RETRY_NS (100 * MILLISECONDS)
#define LONGEST_RETRY_NS (60 * SECONDS)
#define SOON_NS (2 * SECONDS)

enum {
    MAX_FAILURES = 6, /* With no good sample between them. */
    /* The profiler's own buffers must not take the memory that the program is about to need. */
    LEAST_FREE_BYTES = 512 << 20,
    /* So many rounds of the rarer tensor passes cost as much as a new session without them. */
    ROUNDS_WORTH_REOPENING = 2,
};

enum reason counters_unavailable(const struct counters *counters)
{
    if (!counters->lost && !driver.whole)
        message_degraded(REASON_OLD_CUPTI, NULL);
    return counters->lost                           ? counters->lost
           : !driver.whole                          ? REASON_OLD_CUPTI
           : clock_now_ns() < counters->retry_at_ns ? counters->postponed
                                                    : REASON_NONE;
}

void counters_give_up(struct counters *counters, enum reason reason)
{
    counters->lost = counters->lost ? counters->lost : reason;
}

bool counters_postpone(struct counters *counters, enum reason reason, uint64_t least_ns)
{
    uint64_t wait_ns = counters->retry_after_ns > least_ns ? counters->retry_after_ns : least_ns;

    counters->postponed = reason;
    counters->retry_at_ns = clock_now_ns() + wait_ns;
    counters->retry_after_ns = wait_ns + (wait_ns < LONGEST_RETRY_NS ? wait_ns / 4 : 0);
    return false;
}

bool counters_are_in_use(const struct counters *counters, uint64_t now_ns)
{
    bool retries_soon = counters->postponed && counters->retry_at_ns < now_ns + SOON_NS &&
                        now_ns < counters->retry_at_ns + SOON_NS;

    return counters_context(counters) || (!counters->lost && retries_soon);
}

static bool fail(struct counters *counters, CUptiResult result)
{
    enum reason reason = cupti_reason(result);

    counters->last_failure = result;
    /* A kernel that faulted fails every later call, and that is not CUPTI's doing. */
    if (driver_is_fault(driver.stream_query(CU_STREAM_PER_THREAD)))
        counters_give_up(counters, REASON_FEW_LAUNCHES);
    counters_release(counters);
    if (counters->lost)
        return false;
    /* The range profiler does the same, only slower. */
    if (reason != REASON_BUSY && counters->last_kind == SESSION_SELECTIVE) {
        counters->selective_failed = true;
        return false;
    }
    if (reason == REASON_BUSY || (reason == REASON_CUPTI_FAILED && counters->setup_ns &&
                                  ++counters->failures < MAX_FAILURES))
        return counters_postpone(counters, reason, FIRST_RETRY_NS);
    counters_give_up(counters, reason);
    message_degraded(reason, reason == REASON_CUPTI_FAILED ? cupti_result_name(result) : NULL);
    return false;
}

static CUptiResult add_hooks(struct counters *counters)
{
    CUPTI_PARAMETERS(CUpti_Profiler_Initialize_Params, initialize);
    CUptiResult result = counters->has_hooks ? CUPTI_SUCCESS : cupti.ProfilerInitialize(initialize);

    counters->has_hooks = result == CUPTI_SUCCESS;
    return result;
}

static CUptiResult make_plan(struct device *device)
{
    CUPTI_PARAMETERS(CUpti_Device_GetChipName_Params, chip, .deviceIndex = device->facts.ordinal);
    struct plan *plan = malloc(sizeof *plan);
    CUptiResult result = plan ? CUPTI_SUCCESS : CUPTI_ERROR_OUT_OF_MEMORY;

    TRY(cupti.DeviceGetChipName(chip));
    if (TRY(plan_build(plan, chip->pChipName, config.mode == MODE_DETAIL)) == CUPTI_SUCCESS)
        table_set_plan(device, plan);
    else
        free(plan);
    return result;
}

static enum session_kind kind_for(const struct counters *counters, enum purpose purpose)
{
    bool selective = purpose == FOR_MANY_ROWS ||
                     (purpose == FOR_PASS &&
                      (counters->last_kind == SESSION_SELECTIVE || !cupti.has_reliable_ranges));

    if (purpose == FOR_WHOLE_GRAPH)
        return SESSION_ONE_RANGE;
    return selective && cupti.has_selective && !counters->selective_failed ? SESSION_SELECTIVE
                                                                           : SESSION_EVERY_KERNEL;
}

static bool session_fits(struct visit *visit, struct place place, enum purpose purpose,
                         unsigned pass, unsigned pass_count)
{
    struct counters *counters = &visit->counters;
    const struct session *session = &counters->session;

    if (session->context != place.context || session->kind != kind_for(counters, purpose) ||
        session->pass_count < pass_count || (purpose == FOR_REPLAY && !session_can_replay(session)))
        return false;
    if (session->pass_count == pass_count)
        return true;
    if (ranking_waiting(&visit->ranking, place.device, ~plan_common_passes(session->plan)))
        counters->idle_rounds = 0;
    else
        counters->idle_rounds += (purpose == FOR_REPLAY ? 0 : pass) < session->next_pass;
    return counters->idle_rounds < ROUNDS_WORTH_REOPENING;
}

static void close_session(struct counters *counters)
{
    CUcontext context = counters_context(counters);

    if (context) {
        IN_CONTEXT(current, context);
        if (counters->pc_sampler.context)
            pc_sampler_close(&counters->pc_sampler, table_add_stall);
        else
            session_close(&counters->session);
        eraser_release(&counters->eraser);
    }
}

static CUptiResult open_and_start(struct visit *visit, struct place place, enum purpose purpose,
                                  unsigned pass, bool replays_all_tensor)
{
    struct counters *counters = &visit->counters;
    CUptiResult result = add_hooks(counters);

    if (!place.device->plan)
        TRY(make_plan(place.device));
    if (result != CUPTI_SUCCESS)
        return result;
    const struct plan *plan = place.device->plan;
    bool all = purpose == FOR_REPLAY ? replays_all_tensor : pass >= plan->common_pass_count;
    unsigned pass_count = purpose == FOR_WHOLE_GRAPH ? 1
                          : all                      ? plan->pass_count
                                                     : plan->common_pass_count;
    if (!session_fits(visit, place, purpose, pass, pass_count)) {
        counters->last_kind = kind_for(counters, purpose);
        close_session(counters);
        counters->idle_rounds = 0;
        result =
            session_open(&counters->session, place.context, plan, pass_count, counters->last_kind);
    }
    if (result == CUPTI_SUCCESS && config.cold_cache &&
        (purpose == FOR_PASS || purpose == FOR_MANY_ROWS))
        eraser_prepare(&counters->eraser, place.device->facts.l2_bytes);
    return TRY(session_start(&counters->session, purpose == FOR_REPLAY ? SESSION_REPLAY : pass));
}

bool counters_start(struct visit *visit, struct place place, enum purpose purpose, unsigned pass,
                    bool replays_all_tensor)
{
    struct counters *counters = &visit->counters;
    uint64_t began_ns = clock_now_ns();
    size_t free_bytes = 0;
    size_t total_bytes;

    if (!counters->session.context &&
        (driver.memory_info(&free_bytes, &total_bytes) != CUDA_SUCCESS ||
         free_bytes < LEAST_FREE_BYTES))
        return counters_postpone(counters, REASON_LOW_MEMORY, FIRST_RETRY_NS);
    if (counters->lock.device != place.device) {
        close_session(counters);
        gpu_lock_release(&counters->lock);
        if (!gpu_lock_take(&counters->lock, place.device)) {
            counters_release(counters);
            return counters_postpone(counters, REASON_BUSY, FIRST_RETRY_NS);
        }
    }
    struct thread_name name = process_name_helpers();
    CUptiResult result = open_and_start(visit, place, purpose, pass, replays_all_tensor);
    process_restore_name(name);
    if (result != CUPTI_SUCCESS)
        return fail(counters, result);
    counters->setup_ns = counters->setup_ns ? counters->setup_ns : clock_now_ns() - began_ns;
    counters->postponed = REASON_NONE;
    counters->retry_after_ns = 0;
    return true;
}

bool counters_enter_range(struct counters *counters, unsigned pass)
{
    CUptiResult result = session_enter_range(&counters->session);
    size_t ranges;

    if (result != CUPTI_SUCCESS)
        session_stop(&counters->session, pass, &ranges);
    return result == CUPTI_SUCCESS || fail(counters, result);
}

bool counters_stop(struct counters *counters, unsigned pass, size_t least_ranges, size_t most)
{
    size_t ranges = 0;
    CUptiResult result = session_stop(&counters->session, pass, &ranges);

    /* Ranges have only their order, so one too many or few could give a row another's values. */
    if (result == CUPTI_SUCCESS && (ranges < least_ranges || ranges > most))
        result = CUPTI_ERROR_INVALID_OPERATION;
    return result == CUPTI_SUCCESS || fail(counters, result);
}

static double *read_peaks(const struct session *session, size_t range)
{
    const struct plan *plan = session->plan;
    double *peaks = calloc(plan->peak_count, sizeof *peaks);

    for (size_t i = 0; peaks && i < plan->peak_count; i++)
        if (!plan->peaks[i] ||
            session_evaluate(session, range, &plan->peaks[i], 1, &peaks[i]) != CUPTI_SUCCESS)
            peaks[i] = NAN;
    return peaks;
}

bool counters_read(struct counters *counters, struct device *device, size_t range, uint64_t passes,
                   double *values)
{
    size_t first = plan_counters_before(device->plan, (unsigned)__builtin_ctzll(passes));
    size_t end = plan_counters_before(device->plan, 64 - (unsigned)__builtin_clzll(passes));
    CUptiResult result = session_evaluate(&counters->session, range, device->plan->names + first,
                                          end - first, values + first);

    for (size_t i = first; i < end && result == CUPTI_SUCCESS; i++)
        if (!(values[i] >= 0))
            result = CUPTI_ERROR_INVALID_METRIC_VALUE;
    counters->failures = result == CUPTI_SUCCESS ? 0 : counters->failures;
    if (result == CUPTI_SUCCESS && !device->peaks)
        device->peaks = read_peaks(&counters->session, range);
    return result == CUPTI_SUCCESS || fail(counters, result);
}

void counters_remove_hooks(struct counters *counters)
{
    CUPTI_PARAMETERS(CUpti_Profiler_DeInitialize_Params, deinitialize);

    if (counters->has_hooks)
        cupti.ProfilerDeInitialize(deinitialize);
    counters->has_hooks = false;
}

void counters_release(struct counters *counters)
{
    OTHERS_HELD;

    close_session(counters);
    if (cupti.unhooks_while_attached)
        counters_remove_hooks(counters);
    if (counters->lock.device)
        table_add_span(SUBJECT_COUNTERS, counters->lock.taken_ns, clock_now_ns(), PROFILE_NONE);
    gpu_lock_release(&counters->lock);
}
