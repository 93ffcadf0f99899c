#include "preload/output/writer.h"

#include "preload/cupti/plan.h"
#include "preload/cupti/tracer.h"
#include "preload/host/clock.h"
#include "preload/host/command_line.h"
#include "preload/host/config.h"
#include "preload/host/process.h"
#include "preload/output/calibration.h"
#include "preload/output/write_rows.h"
#include "preload/shared/run_id.h"
#include "preload/visit/periods.h"

#include <errno.h>
#include <unistd.h>

/* What is settled at the first launch. */
static struct {
    uint32_t pid;
    uint32_t driver_version;
    uint64_t unix_ns;
    uint64_t clock_ns;
    char host[256];
    char *command;
    struct run_id run_id;
} start;

void writer_start(void)
{
    int saved_errno = errno;
    int driver_version = 0;

    driver.version(&driver_version);
    start.pid = (uint32_t)getpid();
    start.driver_version = (uint32_t)driver_version;
    gethostname(start.host, sizeof start.host - 1);
    start.command = command_line_describe(config.whole_command);
    start.run_id = run_id_find();
    start.unix_ns = clock_read_ns(CLOCK_REALTIME);
    start.clock_ns = clock_now_ns();
    errno = saved_errno;
}

static void write_run(struct profile_builder *builder, bool complete)
{
    struct record_run run = table.run;
    struct launcher_rank rank = process_rank();

    run.tracing_ns += periods_untraced_cost_ns();
    run.flags |= (complete ? RUN_COMPLETE : 0) | (config.cold_cache ? RUN_COLD_CACHE : 0);
    run.mode = config.mode;
    run.host = profile_builder_string(builder, start.host);
    run.command = profile_builder_string(builder, start.command);
    run.label = profile_builder_string(builder, config.label);
    run.job = profile_builder_string(builder, rank.job);
    run.id = profile_builder_string(builder, config.run_id ? config.run_id : start.run_id.text);
    run.pid = start.pid;
    run.rank = rank.rank;
    run.rank_count = rank.count;
    run.driver_version = start.driver_version;
    run.cupti_version = cupti.version;
    run.started_unix_ns = start.unix_ns;
    run.wall_ns = clock_now_ns() - start.clock_ns;
    profile_builder_add(builder, RECORD_RUN, &run, sizeof run);
}

static uint64_t span_ns(const struct device *device)
{
    const struct timeline *timeline = &device->timeline;
    uint64_t last_launch_ns = tracer_clock_ns(device->last_launch_ns);
    /* A launch that was not traced shows only on the host's side. */
    bool ends_untraced =
        table.run.flags & (RUN_THINNED | RUN_YIELDED) && last_launch_ns > timeline->last_ns;
    uint64_t end_ns = ends_untraced ? last_launch_ns : timeline->last_ns;
    uint64_t held_ns = device->facts.profiler_ns ? tracer_clock_ns(device->first_hold_ns) : 0;

    if (!timeline->first_ns)
        return 0;
    /* A sampled launch leaves no record either. */
    return end_ns - (held_ns && held_ns < timeline->first_ns ? held_ns : timeline->first_ns);
}

static void write_plan(struct profile_builder *builder, const struct device *device)
{
    const struct plan *plan = device->plan;

    for (size_t i = 0; i < plan->count; i++) {
        struct record_counter counter = {
            device->written_as, profile_builder_string(builder, plan->names[i]), plan->pass_of[i]};
        profile_builder_add(builder, RECORD_COUNTER, &counter, sizeof counter);
    }
    for (size_t i = 0; device->peaks && i < plan->peak_count; i++) {
        if (!(device->peaks[i] > 0))
            continue;
        struct record_peak peak = {
            device->written_as, profile_builder_string(builder, plan->peaks[i]), device->peaks[i]};
        profile_builder_add(builder, RECORD_PEAK, &peak, sizeof peak);
    }
}

static void write_device(struct profile_builder *builder, const struct device *device)
{
    struct record_device record = device->facts;
    uint64_t *const sums[SUM_COUNT] = {&record.overlap_ns,  &record.copies,  &record.copy_ns,
                                       &record.copy_bytes,  &record.memsets, &record.memset_ns,
                                       &record.memset_bytes};
    double scaled[SUM_COUNT];

    record.name = profile_builder_string(builder, device->name);
    record.chip = profile_builder_string(builder, device->plan ? device->plan->chip : NULL);
    record.calibration = profile_builder_string(builder, calibration_of(record.ordinal));
    record.span_ns = span_ns(device);
    periods_scale_up(&device->timeline, scaled);
    for (enum device_sum sum = 0; sum < SUM_COUNT; sum++)
        *sums[sum] = (uint64_t)(scaled[sum] + 0.5);
    profile_builder_add(builder, RECORD_DEVICE, &record, sizeof record);
    if (device->plan)
        write_plan(builder, device);
}

static void write_devices(struct profile_builder *builder)
{
    uint32_t devices = 0;
    uint32_t counters = 0;

    for (size_t i = 0; i < PROFILE_MAX_DEVICES; i++) {
        struct device *device = table.devices[i];
        if (!device || (!device->last_launch_ns && !device->facts.sm_count))
            continue;
        device->written_as = devices++;
        device->first_counter_written_as = counters;
        counters += device->plan ? (uint32_t)device->plan->count : 0;
        write_device(builder, device);
    }
}

bool writer_build(struct profile_builder *builder, enum writer_kind kind)
{
    table_lock();
    table_collect_counts();
    write_run(builder, kind == WRITER_COMPLETE);
    write_devices(builder);
    write_rows(builder, kind != WRITER_SNAPSHOT);
    table_unlock();
    return profile_builder_finish(builder);
}
