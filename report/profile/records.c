#include "report/profile/records.h"

#include "report/profile/parser.h"
#include "report/util/memory.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static const char *read_string(struct parser *parser, struct payload payload)
{
    struct profile *profile = parser->profile;

    if (payload.size_bytes > PROFILE_MAX_STRING_BYTES)
        return OVER_LIMIT;
    if (memchr(payload.bytes, 0, payload.size_bytes))
        return "holds a zero byte";
    *APPEND(profile->string_offsets, profile->string_count) = (uint32_t)parser->string_end;
    memcpy(profile->string_bytes + parser->string_end, payload.bytes, payload.size_bytes);
    parser->string_end += payload.size_bytes + 1;
    return NULL;
}

static const char *read_run(struct parser *parser, struct payload payload)
{
    struct record_run *run = &parser->profile->run;
    size_t strings = parser->profile->string_count;

    if (parser->run_count++)
        return "is the second of its kind";
    unpack(run, sizeof *run, payload);
    if (run->host >= strings || run->command >= strings || run->label >= strings ||
        run->job >= strings || run->id >= strings)
        return BAD_REFERENCE;
    return NULL;
}

static const char *read_device(struct parser *parser, struct payload payload)
{
    struct profile *profile = parser->profile;
    struct record_device *device = APPEND(profile->devices, profile->device_count);
    size_t strings = profile->string_count;

    unpack(device, sizeof *device, payload);
    if (device->name >= strings || device->chip >= strings || device->calibration >= strings)
        return BAD_REFERENCE;
    return profile->device_count > PROFILE_MAX_DEVICES ? OVER_LIMIT : NULL;
}

static const char *read_counter(struct parser *parser, struct payload payload)
{
    struct profile *profile = parser->profile;
    struct record_counter *counter = APPEND(profile->counters, profile->counter_count);

    unpack(counter, sizeof *counter, payload);
    if (counter->device >= profile->device_count || counter->name >= profile->string_count)
        return BAD_REFERENCE;
    return ++parser->counters_of[counter->device] > PROFILE_MAX_COUNTERS ? OVER_LIMIT : NULL;
}

static const char *read_peak(struct parser *parser, struct payload payload)
{
    struct profile *profile = parser->profile;
    struct record_peak *peak = APPEND(profile->peaks, profile->peak_count);

    unpack(peak, sizeof *peak, payload);
    if (peak->device >= profile->device_count || peak->name >= profile->string_count)
        return BAD_REFERENCE;
    return ++parser->peaks_of[peak->device] > PROFILE_MAX_COUNTERS ? OVER_LIMIT : NULL;
}

static const char *read_cubin(struct parser *parser, struct payload payload)
{
    struct profile *profile = parser->profile;

    *APPEND(profile->cubins, profile->cubin_count) = payload;
    return profile->cubin_count > PROFILE_MAX_KERNELS ? OVER_LIMIT : NULL;
}

static const char *read_kernel(struct parser *parser, struct payload payload)
{
    struct profile *profile = parser->profile;
    struct record_kernel *kernel = APPEND(profile->kernels, profile->kernel_count);

    unpack(kernel, sizeof *kernel, payload);
    if (kernel->name >= profile->string_count || kernel->loaded_from >= profile->string_count ||
        (kernel->cubin != PROFILE_NONE && kernel->cubin >= profile->cubin_count))
        return BAD_REFERENCE;
    return profile->kernel_count > PROFILE_MAX_KERNELS ? OVER_LIMIT : NULL;
}

static const char *read_row(struct parser *parser, struct payload payload)
{
    struct profile *profile = parser->profile;
    struct profile_row *row = APPEND(profile->rows, profile->row_count);
    const struct record_times *times = &row->record.times;

    unpack(&row->record, sizeof row->record, payload);
    parser->attached = &row->attached;
    parser->attached_device = row->record.device;
    if (row->record.kernel >= profile->kernel_count ||
        row->record.device >= profile->device_count || row->record.call > profile->call_count)
        return BAD_REFERENCE;
    if (!is_amount(times->estimated_ns) || !is_amount(times->estimate_error_ns) ||
        !is_amount(row->record.folded_threads))
        return BAD_NUMBER;
    return profile->row_count > PROFILE_MAX_ROWS ? OVER_LIMIT : NULL;
}

static const char *read_graph(struct parser *parser, struct payload payload)
{
    struct profile *profile = parser->profile;
    struct profile_graph *graph = APPEND(profile->graphs, profile->graph_count);

    unpack(&graph->record, sizeof graph->record, payload);
    parser->attached = &graph->attached;
    parser->attached_device = graph->record.device;
    if (graph->record.device >= profile->device_count)
        return BAD_REFERENCE;
    return profile->graph_count > PROFILE_MAX_ROWS ? OVER_LIMIT : NULL;
}

static const char *read_durations(struct parser *parser, struct payload payload)
{
    float durations_ns[PROFILE_MAX_DURATIONS];

    if (!parser->attached)
        return BAD_REFERENCE;
    if (payload.size_bytes > sizeof durations_ns)
        return OVER_LIMIT;
    parser->attached->durations = payload;

    size_t count = attachments_durations(parser->attached, durations_ns);
    for (size_t i = 0; i < count; i++)
        if (!is_amount(durations_ns[i]) || (i && durations_ns[i] < durations_ns[i - 1]))
            return BAD_NUMBER;
    return NULL;
}

static const char *read_values(struct parser *parser, struct payload payload)
{
    const struct profile *profile = parser->profile;

    if (!parser->attached)
        return BAD_REFERENCE;
    parser->attached->values = payload;

    size_t count = attachments_value_count(parser->attached);
    if (count > PROFILE_MAX_COUNTERS)
        return OVER_LIMIT;
    for (size_t i = 0; i < count; i++) {
        struct record_value value = attachments_value(parser->attached, i);
        if (value.counter >= profile->counter_count ||
            profile->counters[value.counter].device != parser->attached_device)
            return BAD_REFERENCE;
        /* CUPTI gives NaN for a counter that it failed to read, which means just that here. */
        if (value.value < 0 || value.value > LARGEST_VALUE)
            return BAD_NUMBER;
    }
    return NULL;
}

static const char *read_range(struct parser *parser, struct payload payload)
{
    struct profile *profile = parser->profile;
    struct record_range *range = APPEND(profile->ranges, profile->range_count);

    unpack(range, sizeof *range, payload);
    if (range->name >= profile->string_count ||
        (range->parent != PROFILE_NONE && range->parent >= profile->range_count - 1))
        return BAD_REFERENCE;
    return profile->range_count > PROFILE_MAX_RANGES ? OVER_LIMIT : NULL;
}

static const char *read_range_use(struct parser *parser, struct payload payload)
{
    struct profile *profile = parser->profile;
    struct record_range_use *use = APPEND(profile->range_uses, profile->range_use_count);

    unpack(use, sizeof *use, payload);
    if (use->range >= profile->range_count || use->row >= profile->row_count)
        return BAD_REFERENCE;
    return NULL;
}

static const char *read_last_launches(struct parser *parser, struct payload payload)
{
    struct profile *profile = parser->profile;

    for (size_t at = 0; at + sizeof(uint32_t) <= payload.size_bytes; at += sizeof(uint32_t)) {
        uint32_t *row = APPEND(profile->last_rows, profile->last_row_count);
        memcpy(row, payload.bytes + at, sizeof *row);
        if (*row >= profile->row_count)
            return BAD_REFERENCE;
        if (profile->last_row_count > PROFILE_MAX_ROWS)
            return OVER_LIMIT;
    }
    return NULL;
}

static const struct {
    const char *name;
    record_reader *read;
    size_t element_bytes; /* Of an array; 1 otherwise. */
} readers[] = {
    [RECORD_STRING] = {"string", read_string, 1},
    [RECORD_RUN] = {"run", read_run, 1},
    [RECORD_DEVICE] = {"device", read_device, 1},
    [RECORD_COUNTER] = {"counter", read_counter, 1},
    [RECORD_PEAK] = {"peak", read_peak, 1},
    [RECORD_CUBIN] = {"cubin", read_cubin, 1},
    [RECORD_KERNEL] = {"kernel", read_kernel, 1},
    [RECORD_ROW] = {"row", read_row, 1},
    [RECORD_GRAPH] = {"graph", read_graph, 1},
    [RECORD_DURATIONS] = {"durations", read_durations, sizeof(float)},
    [RECORD_VALUES] = {"values", read_values, sizeof(struct record_value)},
    [RECORD_RANGE] = {"range", read_range, 1},
    [RECORD_RANGE_USE] = {"range use", read_range_use, 1},
    [RECORD_LAST_LAUNCHES] = {"last launches", read_last_launches, sizeof(uint32_t)},
    [RECORD_MODULE] = {"module", read_module, 1},
    [RECORD_FRAME] = {"frame", read_frame, 1},
    [RECORD_STACK] = {"stack", read_stack, sizeof(uint32_t)},
    [RECORD_SYMBOL] = {"symbol", read_symbol, 1},
    [RECORD_CALL] = {"call", read_call, 1},
    [RECORD_TRANSFER] = {"transfer", read_transfer, 1},
    [RECORD_CALLER] = {"caller", read_caller, 1},
    [RECORD_SPANS] = {"spans", read_spans, sizeof(struct record_span)},
    [RECORD_STALL] = {"stall", read_stall, 1},
    [RECORD_DERIVED] = {"derived", read_derived, 1},
};

static int read_record(struct parser *parser, uint32_t type, struct payload payload,
                       struct error *error)
{
    char cause[128];

    if (type >= COUNT_OF(readers) || !readers[type].read)
        return 0;

    const char *fault = payload.size_bytes % readers[type].element_bytes
                            ? "ends inside an element"
                            : readers[type].read(parser, payload);
    if (!fault)
        return 0;
    snprintf(cause, sizeof cause, "a %s record %s", readers[type].name, fault);
    return records_damaged(error, cause);
}

int records_read(struct profile *profile, struct payload body, struct error *error)
{
    struct parser parser = {.profile = profile};
    struct record_header header;

    /* A string's header is longer than its terminator, so all of them fit. */
    profile->string_bytes = memory_zeroed(body.size_bytes, 1);
    for (size_t at = 0; at < body.size_bytes; at += header.bytes) {
        if (body.size_bytes - at < sizeof header)
            return records_damaged(error, "it ends inside a record");
        memcpy(&header, body.bytes + at, sizeof header);
        at += sizeof header;
        if (body.size_bytes - at < header.bytes)
            return records_damaged(error, "it ends inside a record");

        struct payload payload = {body.bytes + at, header.bytes};
        if (read_record(&parser, header.type, payload, error) < 0)
            return -1;
    }
    return parser.run_count ? 0 : records_damaged(error, "it has no run record");
}

int records_damaged(struct error *error, const char *cause)
{
    return error_set(error, "the profile is damaged: %s. Copy it again, or record a new one.",
                     cause);
}
