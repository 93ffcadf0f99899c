#include "preload/visit/cupti/api.h"

/* A range takes about 100 KB for each pass. */
enum {
    RANGE_PASSES = 3 * SESSION_MAX_RANGES
};

static const struct profiler *profiler_of(const struct session *session)
{
    return session->kind == SESSION_SELECTIVE ? &selective_profiler : &range_profiler;
}

CUptiResult session_open(struct session *session, CUcontext context, const struct plan *plan,
                         unsigned pass_count, enum session_kind kind)
{
    const char *names[PROFILE_MAX_COUNTERS];
    size_t count = plan_counters_before(plan, pass_count);
    size_t ranges = RANGE_PASSES / (pass_count < 3 ? 3 : pass_count);
    CUptiResult result = CUPTI_SUCCESS;

    *session =
        (struct session){.context = context,
                         .kind = kind,
                         .plan = plan,
                         .pass_count = pass_count,
                         .max_ranges = kind == SESSION_ONE_RANGE ? 1 : ranges + (ranges < 2)};
    memcpy(names, plan->names, sizeof names);
    if (host_api_schedule(plan->chip, names, plan->pass_of, count, &session->config) != pass_count)
        result = CUPTI_ERROR_UNKNOWN;
    if (TRY(profiler_of(session)->open(session)) != CUPTI_SUCCESS)
        session_close(session);
    return result;
}

void session_close(struct session *session)
{
    /* If that fails, CUPTI may still point into the images. */
    if (profiler_of(session)->close(session) == CUPTI_SUCCESS) {
        free(session->config.bytes);
        free(session->data.bytes);
        free(session->scratch);
    }
    free(session->clear_data);
    *session = (struct session){0};
}

static CUptiResult configure(struct session *session, bool replay)
{
    const struct profiler *profiler = profiler_of(session);
    CUptiResult result = session->data_is_clear ? CUPTI_SUCCESS : profiler->clear(session);

    session->data_is_clear = result == CUPTI_SUCCESS;
    return profiler->configure ? TRY(profiler->configure(session, replay)) : result;
}

static CUptiResult start(struct session *session)
{
    session->has_started = true;
    return profiler_of(session)->start(session);
}

static CUptiResult stop(struct session *session, unsigned pass)
{
    /* If CUPTI did not move on like this, the next pass would read NaN, which is refused. */
    session->next_pass = pass == SESSION_REPLAY ? 0 : (pass + 1) % session->pass_count;
    return profiler_of(session)->stop(session);
}

static CUptiResult skip_to(struct session *session, unsigned pass)
{
    CUptiResult result = session->next_pass == pass ? CUPTI_SUCCESS : configure(session, false);

    while (result == CUPTI_SUCCESS && session->next_pass != pass) {
        TRY(start(session));
        TRY(stop(session, session->next_pass));
    }
    return result;
}

CUptiResult session_start(struct session *session, unsigned pass)
{
    bool replay = pass == SESSION_REPLAY;

    session->began_with_replay |= replay && !session->has_started;
    CUptiResult result = skip_to(session, replay ? 0 : pass);
    TRY(configure(session, replay));
    return TRY(start(session));
}

CUptiResult session_enter_range(struct session *session)
{
    CUptiResult result = profiler_of(session)->enter_range(session);

    session->in_range = result == CUPTI_SUCCESS;
    return result;
}

CUptiResult session_leave_range(struct session *session)
{
    CUptiResult result =
        session->in_range ? profiler_of(session)->leave_range(session) : CUPTI_SUCCESS;

    session->in_range = result != CUPTI_SUCCESS;
    return result;
}

CUptiResult session_stop(struct session *session, unsigned pass, size_t *ranges)
{
    CUPTI_PARAMETERS(CUpti_RangeProfiler_GetCounterDataInfo_Params, info,
                     .pCounterDataImage = session->data.bytes,
                     .counterDataImageSize = session->data.size);
    CUptiResult left = session_leave_range(session);
    CUptiResult result = stop(session, pass);

    TRY(left);
    TRY(cupti.RangeProfilerGetCounterDataInfo(info));
    *ranges = info->numTotalRanges;
    session->data_is_clear = false;
    return result;
}

// NOLINTBEGIN(readability-non-const-parameter): CUPTI writes the values.
CUptiResult session_evaluate(const struct session *session, size_t range, const char *const *names,
                             size_t count, double *values)
{
    CUPTI_PARAMETERS(CUpti_Profiler_Host_EvaluateToGpuValues_Params, evaluate,
                     .pHostObject = session->plan->host, .pCounterDataImage = session->data.bytes,
                     .counterDataImageSize = session->data.size, .rangeIndex = range,
                     .ppMetricNames = (const char **)names, .numMetrics = count,
                     .pMetricValues = values);

    return cupti.ProfilerHostEvaluateToGpuValues(evaluate);
}
// NOLINTEND(readability-non-const-parameter)
