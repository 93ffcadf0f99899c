#include "preload/sampling/counters.h"

#include "preload/cupti/profilers.h"
#include "preload/cupti/tracer.h"
#include "preload/host/clock.h"
#include "preload/host/config.h"
#include "preload/host/message.h"
#include "preload/host/process.h"
#include "preload/recorder.h"
#include "preload/sampling/cold.h"
#include "preload/sampling/ranking.h"

#include <math.h>

#define FIRST_RETRY_NS (100 * MILLISECONDS)
/* Ranks may share a GPU. Each leaves the counters for longer than the others wait between tries. */
#define RANK_TURN_NS (3 * SECONDS)
#define SOON_NS (2 * SECONDS)
#define LONGEST_RETRY_NS (60 * SECONDS)

enum {
    MAX_FAILURES = 3,
    /* The profiler's own buffers must not take the memory that the program is about to need. */
    LEAST_FREE_BYTES = 512 << 20,
    /* Going round the rarer tensor passes this often costs as much as a new session without them.
     */
    ROUNDS_WORTH_REOPENING = 2,
};

struct session session;

static enum reason lost;
static enum reason postponed;
static uint64_t retry_at_ns;
static uint64_t retry_after_ns = FIRST_RETRY_NS;
static unsigned failures;
static CUptiResult last_failure;
static enum session_kind last_kind;
static bool selective_failed;
static bool hooked;
static unsigned idle_rounds;
static uint64_t setup_ns;
static uint64_t turn_began_ns;

enum reason counters_unavailable(void)
{
    if (!lost && tracer_is_attached() && !driver.whole) {
        lost = REASON_OLD_CUPTI;
        message_degraded(lost, NULL);
    }
    return lost ? lost : clock_now_ns() < retry_at_ns ? postponed : REASON_NONE;
}

void counters_give_up(enum reason reason)
{
    lost = lost ? lost : reason;
}

static bool postpone(enum reason reason)
{
    postponed = reason;
    retry_at_ns = clock_now_ns() + retry_after_ns;
    retry_after_ns += retry_after_ns < LONGEST_RETRY_NS ? retry_after_ns / 4 : 0;
    return false;
}

bool counters_are_in_use(uint64_t now_ns)
{
    bool retries_soon =
        postponed && retry_at_ns < now_ns + SOON_NS && now_ns < retry_at_ns + SOON_NS;

    return session.context || (!lost && retries_soon);
}

bool counters_turn_is_over(uint64_t now_ns)
{
    return process_use.has_ranks && session.context && now_ns > turn_began_ns + RANK_TURN_NS;
}

void counters_pass_turn(void)
{
    postponed = REASON_BUDGET;
    retry_at_ns = clock_now_ns() + RANK_TURN_NS / 2;
}

static bool fail(CUptiResult result)
{
    enum reason reason = cupti_reason(result);

    last_failure = result;

    /* A kernel that faulted fails every later call, and that is not CUPTI's doing. */
    if (driver_is_fault(driver.stream_query(CU_STREAM_PER_THREAD)))
        counters_give_up(REASON_FEW_LAUNCHES);
    counters_release();
    if (lost)
        return false;
    if (reason == REASON_BUSY)
        return postpone(reason);
    /* The range profiler does the same, only slower. */
    if (last_kind == SESSION_SELECTIVE) {
        selective_failed = true;
        return false;
    }
    if (reason == REASON_CUPTI_FAILED && setup_ns && ++failures < MAX_FAILURES)
        return postpone(reason);
    counters_give_up(reason);
    message_degraded(reason, reason == REASON_CUPTI_FAILED ? cupti_result_name(result) : NULL);
    return false;
}

static CUptiResult make_plan(struct device *device)
{
    CUPTI_PARAMETERS(CUpti_Profiler_Initialize_Params, initialize);
    CUPTI_PARAMETERS(CUpti_Device_GetChipName_Params, chip, .deviceIndex = device->facts.ordinal);
    struct plan *plan = malloc(sizeof *plan);
    CUptiResult result = plan ? cupti.ProfilerInitialize(initialize) : CUPTI_ERROR_OUT_OF_MEMORY;

    TRY(cupti.DeviceGetChipName(chip));
    if (TRY(plan_build(plan, chip->pChipName, config.mode == MODE_DETAIL)) != CUPTI_SUCCESS) {
        free(plan);
        return result;
    }
    table_lock();
    device->plan = plan;
    table_unlock();
    return result;
}

static bool rare_passes_are_idle(const struct device *device, unsigned pass)
{
    table_lock();
    bool awaited = ranking_waiting(device, ~plan_common_passes(device->plan)) > 0;
    table_unlock();
    idle_rounds = awaited ? 0 : idle_rounds + (pass < session.next_pass);
    return idle_rounds >= ROUNDS_WORTH_REOPENING;
}

static enum session_kind kind_for(enum purpose purpose)
{
    if (purpose == FOR_WHOLE_GRAPH)
        return SESSION_ONE_RANGE;
    bool selective =
        purpose == FOR_CROWDED_PASS ||
        (purpose == FOR_PASS && (last_kind == SESSION_SELECTIVE || !cupti.has_reliable_ranges));
    return selective && cupti.has_selective && !selective_failed ? SESSION_SELECTIVE
                                                                 : SESSION_EVERY_KERNEL;
}

static bool session_fits(struct place place, enum purpose purpose, unsigned pass,
                         unsigned pass_count)
{
    if (session.context != place.context || session.kind != kind_for(purpose) ||
        session.pass_count < pass_count || (purpose == FOR_REPLAY && !session_can_replay(&session)))
        return false;
    return session.pass_count == pass_count ||
           !rare_passes_are_idle(place.device, purpose == FOR_REPLAY ? 0 : pass);
}

static bool has_room(void)
{
    size_t free_bytes = 0;
    size_t total_bytes;

    return driver.memory_info(&free_bytes, &total_bytes) == CUDA_SUCCESS &&
           free_bytes >= LEAST_FREE_BYTES;
}

static void close_session(void)
{
    CUcontext pushed;

    if (!session.context)
        return;
    bool entered = driver.context_push(session.context) == CUDA_SUCCESS;
    session_close(&session);
    cold_release();
    if (entered)
        driver.context_pop(&pushed);
}

static CUptiResult open_and_start(struct place place, enum purpose purpose, unsigned pass,
                                  bool uncommon_tensor)
{
    CUptiResult result = place.device->plan ? CUPTI_SUCCESS : make_plan(place.device);
    const struct plan *plan = place.device->plan;

    if (result != CUPTI_SUCCESS)
        return result;
    bool all = purpose == FOR_REPLAY ? uncommon_tensor : pass >= plan->common_pass_count;
    unsigned pass_count = purpose == FOR_WHOLE_GRAPH ? 1
                          : all                      ? plan->pass_count
                                                     : plan->common_pass_count;
    if (!session_fits(place, purpose, pass, pass_count)) {
        last_kind = kind_for(purpose);
        close_session();
        hooked = true;
        idle_rounds = 0;
        result = session_open(&session, place.context, plan, pass_count, last_kind);
    }
    if (result != CUPTI_SUCCESS)
        return result;
    if (config.cold_cache && (purpose == FOR_PASS || purpose == FOR_CROWDED_PASS))
        cold_prepare(place.device->facts.l2_bytes);
    return session_start(&session, purpose == FOR_REPLAY ? SESSION_REPLAY : pass);
}

bool counters_start(struct place place, enum purpose purpose, unsigned pass, bool uncommon_tensor)
{
    uint64_t began_ns = clock_now_ns();

    if (!session.context && !has_room())
        return postpone(REASON_LOW_MEMORY);
    if (!session.context)
        turn_began_ns = began_ns;
    struct thread_name name = process_name_helpers();
    CUptiResult result = open_and_start(place, purpose, pass, uncommon_tensor);
    process_restore_name(name);
    if (result != CUPTI_SUCCESS)
        return fail(result);
    if (!setup_ns) {
        setup_ns = clock_now_ns() - began_ns;
        recorder_drain_before_libraries();
    }
    postponed = REASON_NONE;
    retry_after_ns = FIRST_RETRY_NS;
    return true;
}

bool counters_enter_range(unsigned pass)
{
    size_t ranges;
    CUptiResult result = session_enter_range(&session);

    if (result != CUPTI_SUCCESS)
        session_stop(&session, pass, &ranges);
    return result == CUPTI_SUCCESS || fail(result);
}

bool counters_stop(unsigned pass, size_t least, size_t most)
{
    size_t ranges = 0;
    CUptiResult result = session_stop(&session, pass, &ranges);

    /* Ranges have only their order, so one too many or too few could give a row another's values.
     */
    if (result == CUPTI_SUCCESS && (ranges < least || ranges > most))
        result = CUPTI_ERROR_INVALID_OPERATION;
    return result == CUPTI_SUCCESS || fail(result);
}

static void read_peaks(struct device *device, size_t range)
{
    const struct plan *plan = device->plan;
    double *peaks = calloc(plan->peak_count, sizeof *peaks);

    for (size_t i = 0; peaks && i < plan->peak_count; i++)
        if (!plan->peaks[i] ||
            session_evaluate(&session, range, &plan->peaks[i], 1, &peaks[i]) != CUPTI_SUCCESS)
            peaks[i] = NAN;
    table_lock();
    device->peaks = peaks;
    table_unlock();
}

bool counters_read(struct device *device, size_t range, uint64_t passes, double *values)
{
    size_t first = plan_counters_before(device->plan, (unsigned)__builtin_ctzll(passes));
    size_t end = plan_counters_before(device->plan, 64 - (unsigned)__builtin_clzll(passes));
    CUptiResult result =
        session_evaluate(&session, range, device->plan->names + first, end - first, values + first);

    for (size_t i = first; i < end && result == CUPTI_SUCCESS; i++)
        if (!(values[i] >= 0))
            result = CUPTI_ERROR_INVALID_METRIC_VALUE;
    if (result == CUPTI_SUCCESS && !device->peaks)
        read_peaks(device, range);
    return result == CUPTI_SUCCESS || fail(result);
}

void counters_release(void)
{
    close_session();
    if (hooked)
        session_remove_hooks();
    hooked = false;
}

uint64_t counters_setup_ns(void)
{
    return setup_ns;
}

void counters_finish(void)
{
    if (postponed == REASON_BUSY || postponed == REASON_CUPTI_FAILED)
        message_degraded(postponed,
                         postponed == REASON_BUSY ? NULL : cupti_result_name(last_failure));
    counters_give_up(REASON_FEW_LAUNCHES);
}
