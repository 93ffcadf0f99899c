#include "report/model/remarks.h"

#include "report/model/reasons.h"
#include "report/model/run.h"
#include "report/model/steady.h"
#include "report/model/totals.h"
#include "report/util/memory.h"
#include "report/util/quantity.h"
#include "report/util/text.h"

#include <math.h>
#include <stdlib.h>

#define NOTABLE_SHARE 0.005
#define TELLING_COVERAGE 0.25 /* With less, totals would say little about the run. */

enum {
    NAMED_PROCESSES = 3,
    NAME_COLUMNS = 60,
};

char *remarks_process_name(const struct process *process)
{
    if (isnan(process->rank))
        return text_format("pid %u on %s", process->pid, process->host);
    return text_format("rank %.0f (%s, pid %u)", process->rank, process->host, process->pid);
}

static void add_last_kernels(char **text, const struct process *process)
{
    for (size_t i = 0; i < process->last_kernel_count; i++) {
        char *name = text_clipped(process->last_kernels[i]->short_name, NAME_COLUMNS);
        text_append(text, i ? ", " : " Its last kernels, oldest first: ", "%s%s", name,
                    i + 1 == process->last_kernel_count ? "." : "");
        free(name);
    }
}

static char *incomplete(const struct report *report)
{
    bool has_fault = report->run.flags & RUN_GPU_FAULT;
    char *text = has_fault ? text_copy("The GPU reported a fault.") : NULL;
    size_t count = 0;

    for (size_t i = 0; i < report->process_count; i++) {
        const struct process *process = &report->processes[i];
        if (process->is_complete || ++count > NAMED_PROCESSES)
            continue;
        char *name = remarks_process_name(process);
        text_append(&text, " ",
                    "The profile of %s is incomplete: it is still running, or did not end cleanly.",
                    name);
        add_last_kernels(&text, process);
        free(name);
    }
    if (count > NAMED_PROCESSES)
        text_append(&text, " ", "In all, %zu profiles are incomplete.", count);
    if (has_fault && count == 0 && report->process_count == 1)
        add_last_kernels(&text, &report->processes[0]);
    return text;
}

static void add_transfers(char **text, const struct activity *activity)
{
    const char *about = activity->timeless_transfers > 0 ? "at least "
                        : activity->transfer_estimated_ns >
                                NOTABLE_SHARE * (activity->copy_ns + activity->memset_ns)
                            ? "about "
                            : "";

    if (activity->copies > 0 && isnan(activity->copy_ns))
        text_append(text, ", ", "%s %s of %s, not timed", quantity_count(activity->copies).text,
                    activity->copies == 1 ? "copy" : "copies",
                    quantity_scaled(activity->copy_bytes, "B").text);
    else if (activity->copies > 0)
        text_append(text, ", ", "copies %s%s (%s)", about, quantity_time(activity->copy_ns).text,
                    quantity_scaled(activity->copy_bytes, "B").text);
    if (activity->memsets > 0 && !isnan(activity->memset_ns))
        text_append(text, ", ", "memsets %s%s", about, quantity_time(activity->memset_ns).text);
}

static void add_steady(char **text, const struct report *report)
{
    text_append(text, "; ", "idle %s (+/- %s) once started",
                quantity_percent(steady_idle_share(&report->steady)).text,
                quantity_percent(steady_idle_share_error(&report->steady)).text);
    if (!isnan(run_startup_idle_ns(report)))
        text_append(text, ", ", "and %s before", quantity_time(run_startup_idle_ns(report)).text);
}

static char *other_time(const struct report *report)
{
    const struct activity *activity = &report->activity;
    /* Not the span less the recorder's pauses: queued work goes on during them. */
    double span_ns = totals_sum(report->totals.time_ns, activity->copy_ns + activity->memset_ns) -
                     activity->overlap_ns + activity->idle_ns;
    char *text = NULL;

    add_transfers(&text, activity);
    if (report->steady.launches > 0)
        add_steady(&text, report);
    else if (activity->span_ns > 0 && span_ns >= activity->idle_ns && span_ns > 0)
        text_append(
            &text, ", ", "idle %s (%s of %s, with start-up)", quantity_time(activity->idle_ns).text,
            quantity_percent(activity->idle_ns / span_ns).text, quantity_time(span_ns).text);
    return text;
}

static enum roof_kind roofs_in_use(const struct report *report)
{
    for (size_t i = 0; i < report->device_count; i++)
        if (report->devices[i]->is_calibrated)
            return report->roof_kind;
    return ROOF_THEORETICAL;
}

static char *overall(const struct report *report)
{
    const struct totals *totals = &report->totals;
    double fraction = totals_fraction_of_roof(totals);
    struct rates rates = totals_rates(totals);
    char *text = NULL;

    if (!(totals_coverage(totals) >= TELLING_COVERAGE))
        return NULL;
    if (rates.flop + rates.doubtful_flop > 0)
        text_append(&text, ", ", "%s at %s",
                    quantity_interval(rates.flop, rates.doubtful_flop, "FLOP").text,
                    quantity_interval(rates.flop_per_s, rates.doubtful_flop_per_s, "FLOP/s").text);
    text_append(&text, ", ", "%s of the %s roofs%s", quantity_percent(fraction).text,
                roof_kind_names[roofs_in_use(report)],
                fraction > 1 ? " (the rows flagged ! exceed theirs)" : "");
    if (report->gap_count)
        text_append(&text, ", ", "where there is a roofline");
    if (rates.is_derived)
        text_append(&text, "; ", "%s", totals->measured_ns > 0 ? "partly derived" : "derived");
    return text;
}

static char *ranks(const struct report *report)
{
    char *text = NULL;

    if (report->slowest) {
        char *name = remarks_process_name(report->slowest);
        text = text_format("the slowest, %s, spent %s in kernels: %s above the mean of %s", name,
                           quantity_time(report->slowest->kernel_ns).text,
                           quantity_percent(report->imbalance).text,
                           quantity_time(report->mean_kernel_ns).text);
        free(name);
    }
    if (report->run.rank_count > report->process_count)
        text_append(&text, "; ", "this covers %zu of the job's %u ranks", report->process_count,
                    report->run.rank_count);
    return text;
}

static bool can_launch(const struct kernel *row)
{
    return row->code.code_flags & CODE_LAUNCHES;
}

static char *missed(const struct report *report)
{
    const struct kernel *parent = report_heaviest(report, can_launch);
    const struct run *run = &report->run;
    char *text = NULL;

    if (run->missed_launches > 0)
        text_append(&text, "; ", "%s of %s traced launches were not intercepted",
                    quantity_count(run->missed_launches).text,
                    quantity_count(run->traced_launches).text);
    if (parent) {
        char *name = text_clipped(parent->function->short_name, NAME_COLUMNS);
        text_append(&text, "; ", "%s can launch work from the device, which may have no row", name);
        free(name);
    }
    if (run->flags & RUN_DEVICE_GRAPHS)
        text_append(&text, "; ",
                    "the program has graphs that kernels can launch, and such "
                    "launches are neither counted nor timed");
    if (run->flags & RUN_UNTRACED_BODIES)
        text_append(&text, "; ",
                    "what conditional graph nodes ran is counted and timed only where it was "
                    "traced, and ROOFPROBE_TIMING=all traces it all");
    if (run->dropped_records > 0)
        text_append(&text, "; ", "CUPTI dropped %s records, so those launches are not timed",
                    quantity_count(run->dropped_records).text);
    return text;
}

static char *scope(const struct report *report)
{
    const struct run *run = &report->run;
    char *text = NULL;

    if (report->timeless_launches > 0 && !isnan(report->totals.time_ns))
        text_append(&text, "; ", "the total leaves out %s of kernels that were never timed",
                    quantity_launches(report->timeless_launches).text);
    if (run->timing_reason && isnan(report->activity.span_ns) && report->timed_launches > 0)
        text_append(&text, "; ",
                    "times are from CUDA events, and with no trace, the time of copies, idle time "
                    "and missed launches are unknown");
    if (run->is_mixed)
        text_append(&text, "; ", "these profiles are of different runs, commands or labels");
    if (run->flags & RUN_NARROWED)
        text_append(&text, "; ", "a delay or cudaProfilerStart left a part of the run out");
    if (run->flags & RUN_YIELDED)
        text_append(&text, "; ",
                    "another profiler had CUPTI for %s, when launches were only counted",
                    quantity_time(run->yielded_ns).text);
    if (run->folded_launches > 0)
        text_append(&text, "; ",
                    "past the limit on shapes, %s launches were folded into one row per kernel",
                    quantity_count(run->folded_launches).text);
    if (run->flags & RUN_RANGES_FOLDED)
        text_append(&text, "; ", "past their limit, new NVTX ranges were counted as their parent");
    if (run->parked_for && run->flags & RUN_THINNED)
        text_append(&text, "; ", "CUPTI stayed attached, which slows launches, because %s",
                    park_text(run->parked_for));
    if (run->flags & RUN_COLD_CACHE)
        text_append(&text, "; ", "L2 was emptied before each sample");
    if (report->graph_count)
        text_append(&text, "; ", "%zu graph%s could only be measured as a whole",
                    report->graph_count, quantity_plural((double)report->graph_count));
    return text;
}

static char *calibration(const struct report *report)
{
    for (size_t i = 0; report->roof_kind == ROOF_MEASURED && i < report->device_count; i++)
        if (!report->devices[i]->is_calibrated)
            return text_format("%s was not calibrated before this run, so its roofs are the "
                               "theoretical ones. See 'roofprobe calibrate --help'.",
                               report->devices[i]->name);
    return NULL;
}

static char *cost(const struct report *report)
{
    const struct run *run = &report->run;
    char *text = text_format("held the program for %s",
                             quantity_time(run->setup_ns + run->sampling_ns).text);

    if (run->longest_hold_ns > 0)
        text_append(&text, ", ", "at most %s at a time", quantity_time(run->longest_hold_ns).text);
    if (run->sampled_launches > 0)
        text_append(&text, ": ", "set-up %s, %s sample%s %s", quantity_time(run->setup_ns).text,
                    quantity_count(run->sampled_launches).text,
                    quantity_plural(run->sampled_launches), quantity_time(run->sampling_ns).text);
    if (run->replayed_launches > 0)
        text_append(&text, " ", "(%s replayed)", quantity_count(run->replayed_launches).text);
    if (run->taken_out_ns > 0)
        text_append(&text, "; ", "%s was taken out of the program's own event times",
                    quantity_time(run->taken_out_ns).text);
    if (run->tracing_ns > 0)
        text_append(&text, "; ", "%s about %s", run->traced_launches > 0 ? "tracing" : "timing",
                    quantity_time(run->tracing_ns).text);
    if (run->missed_launches == 0 && run->traced_launches > 0 &&
        !(run->flags & (RUN_DEVICE_GRAPHS | RUN_UNTRACED_BODIES)) &&
        !report_heaviest(report, can_launch))
        text_append(&text, "; ", "no launch missed");
    return text;
}

struct remarks remarks_collect(const struct report *report)
{
    static const struct {
        const char *topic;
        char *(*describe)(const struct report *report);
    } topics[] = {
        {"Warning", incomplete},
        {"Missed", missed},
        {"Overall", overall},
        {"Besides", other_time},
        {"Coverage", remarks_coverage},
        {"Ranks", ranks},
        {"Note", scope},
        {"Roofs", calibration},
        {"Profiler", cost},
    };
    struct remarks remarks = {0};

    for (size_t i = 0; i < COUNT_OF(topics); i++)
        remarks_add(&remarks, topics[i].topic, topics[i].describe(report));
    return remarks;
}

void remarks_add(struct remarks *remarks, const char *topic, char *text)
{
    if (!text)
        return;

    struct remark *remark = APPEND(remarks->items, remarks->count);
    remark->topic = topic;
    remark->text = text;
}

void remarks_release(struct remarks *remarks)
{
    for (size_t i = 0; i < remarks->count; i++)
        free(remarks->items[i].text);
    free(remarks->items);
    *remarks = (struct remarks){0};
}
