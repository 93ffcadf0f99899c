#include "report/model/run.h"

#include "report/model/totals.h"
#include "report/util/memory.h"
#include "report/util/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static char *label_or_null(const struct profile *profile, uint32_t number)
{
    const char *raw = profile_string(profile, number);

    return *raw ? text_label(raw) : NULL;
}

static bool differs(const char *known, const struct profile *profile, uint32_t number)
{
    char *label = text_label(profile_string(profile, number));
    bool is_other = strcmp(known ? known : "", label) != 0;

    free(label);
    return is_other;
}

static struct run run_begin(const struct profile *profile)
{
    static const char *const modes[] = {PROFILE_MODE_NAMES};
    const struct record_run *record = &profile->run;

    return (struct run){
        .id = label_or_null(profile, record->id),
        .command = label_or_null(profile, record->command),
        .label = label_or_null(profile, record->label),
        .job = label_or_null(profile, record->job),
        .mode = record->mode < COUNT_OF(modes) ? modes[record->mode] : "unknown",
        .flags = RUN_COMPLETE,
        .driver_version = record->driver_version,
        .cupti_version = record->cupti_version,
        .rank_count = record->rank_count,
        .started_unix_ns = record->started_unix_ns,
    };
}

static bool is_untraced(const struct record_run *record)
{
    return record->timing_reason != REASON_NONE && record->traced_launches == 0;
}

static void run_count(struct run *run, const struct record_run *record)
{
    uint32_t complete = run->flags & record->flags & RUN_COMPLETE;

    run->flags = ((run->flags | record->flags) & ~(uint32_t)RUN_COMPLETE) | complete;
    if (run->timing_reason == REASON_NONE)
        run->timing_reason = record->timing_reason;
    if (run->parked_for == PARK_NONE)
        run->parked_for = record->parked_for;
    if (record->started_unix_ns < run->started_unix_ns)
        run->started_unix_ns = record->started_unix_ns;
    run->wall_ns += (double)record->wall_ns;
    run->traced_launches += (double)record->traced_launches;
    run->missed_launches += is_untraced(record) ? NAN : (double)record->missed_launches;
    run->dropped_records += (double)record->dropped_records;
    run->folded_launches += (double)record->folded_launches;
    run->yielded_ns += (double)record->yielded_ns;
    /* A process that has traced has had a visit, so 0 then means that they were not counted. */
    run->visits += record->visits || !record->traced_launches ? (double)record->visits : NAN;
    run->setup_ns += (double)record->setup_ns;
    run->sampling_ns += (double)record->sampling_ns;
    run->tracing_ns += (double)record->tracing_ns + (double)record->events_ns;
    run->sampled_launches += (double)record->sampled_launches;
    run->replayed_launches += (double)record->replayed_launches;
}

struct process *run_add(struct report *report, const struct profile *profile)
{
    const struct record_run *record = &profile->run;
    struct run *run = &report->run;

    if (report->process_count == 0)
        *run = run_begin(profile);
    if (differs(run->id, profile, record->id)) {
        free(run->id);
        run->id = NULL;
        run->is_mixed = true;
    }
    /* One run may have several programs. Without an id, only the command tells runs apart. */
    if (differs(run->label, profile, record->label) ||
        (!run->id && differs(run->command, profile, record->command)))
        run->is_mixed = true;
    run_count(run, record);
    if (is_untraced(record))
        report->activity = (struct activity){NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN};

    struct process *process = APPEND(report->processes, report->process_count);
    *process = (struct process){
        .host = text_label(profile_string(profile, record->host)),
        .pid = record->pid,
        .rank = kernel_fact(record->rank),
        .is_complete = record->flags & RUN_COMPLETE,
        .wall_ns = (double)record->wall_ns,
        .kernel_ns = NAN,
    };
    return process;
}

void run_add_activity(struct activity *activity, const struct record_device *device,
                      double kernel_ns)
{
    double busy_ns = totals_sum(kernel_ns, (double)device->copy_ns + (double)device->memset_ns) -
                     (double)device->overlap_ns;

    activity->span_ns += (double)device->span_ns;
    activity->copies += (double)device->copies;
    activity->copy_ns += (double)device->copy_ns;
    activity->copy_bytes += (double)device->copy_bytes;
    activity->memsets += (double)device->memsets;
    activity->memset_ns += (double)device->memset_ns;
    activity->memset_bytes += (double)device->memset_bytes;
    activity->overlap_ns += (double)device->overlap_ns;
    activity->profiler_ns += (double)device->profiler_ns;
    activity->idle_ns += fmax(0, (double)device->span_ns - busy_ns - (double)device->profiler_ns);
}

static int process_compare(const void *left, const void *right)
{
    const struct process *first = left;
    const struct process *second = right;
    int order = totals_order(-first->rank, -second->rank);

    if (order == 0)
        order = strverscmp(first->host, second->host);
    return order ? order : totals_order(second->pid, first->pid);
}

void run_finish(struct report *report)
{
    if (report->process_count)
        qsort(report->processes, report->process_count, sizeof *report->processes, process_compare);
}
