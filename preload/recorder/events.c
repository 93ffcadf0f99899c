/* Hands the calls that bear on a sample or a visit down, under the gate's lock. */
#include "preload/recorder/recorder.h"

/* Well above what it has been seen to take, with the buffer that empties L2. */
#define MOST_CUPTI_BYTES ((size_t)1 << 30)

void recorder_note_hazard(atomic_bool *hazard)
{
    if (PEEK(*hazard))
        return;
    GATE_LOCKED(GATE_FOREVER);
    *hazard = true;
}

void recorder_note_thread(void)
{
    static THREAD_LOCAL bool is_counted;

    if (is_counted)
        return;
    GATE_LOCKED(GATE_FOREVER);
    is_counted = true;
    recorder.watch.hazards.cuda_threads++;
}

void recorder_expect_context(void)
{
    GATE_LOCKED(GATE_FOREVER);
    visit_expect_context(recorder.visit);
}

void recorder_note_context(void)
{
    GATE_LOCKED(GATE_FOREVER);
    visit_note_context(recorder.visit);
    recorder_drain_before_libraries();
}

void recorder_end_context(CUcontext context)
{
    GATE_LOCKED(GATE_FOREVER);
    visit_end_context(recorder.visit, context);
    recorder_drain_before_libraries();
}

void recorder_begin_capture(void)
{
    GATE_LOCKED(GATE_FOREVER);
    visit_let_pass(recorder.visit);
    recorder.watch.hazards.captures++;
}

void recorder_expect_code(void)
{
    if (!visit_must_come_for_code(recorder.visit))
        return;
    /* A constructor that loads code holds the loader's lock, which the gate's holder may need. */
    GATE_LOCKED(SECONDS);
    if (has_gate) {
        visit_come_for_code(recorder.visit);
        recorder_drain_before_libraries();
    }
    if (visit_must_come_for_code(recorder.visit))
        visit_miss_code(recorder.visit);
}

void recorder_end_pass(void)
{
    if (!gate.stops_launches)
        return;
    GATE_LOCKED(GATE_FOREVER);
    visit_let_pass(recorder.visit);
}

bool recorder_make_room(size_t bytes)
{
    size_t free_bytes = 0;
    size_t total_bytes;

    if (driver.memory_info(&free_bytes, &total_bytes) == CUDA_SUCCESS &&
        bytes > free_bytes + MOST_CUPTI_BYTES)
        return false;
    GATE_LOCKED(GATE_FOREVER);
    return visit_make_room(recorder.visit);
}

void recorder_note_client(struct client_event event)
{
    GATE_LOCKED(GATE_FOREVER);
    recorder_depth++;
    client_note(recorder.visit, event);
    recorder_drain_before_libraries();
    recorder_depth--;
}

bool recorder_has_client(const void *function)
{
    /* CUPTI calls itself too. A client's callback may run inside the recorder, but not its first.
     */
    bool is_nested = recorder_depth || process_on_helper_thread();

    if ((!is_nested && !recorder_attach()) || !recorder_is_attached() ||
        !(is_nested ? client_has_arrived : visit_has_cupti)(recorder.visit))
        return false;
    bool is_ours = visit_owns(function);
    if (!is_ours || !client_has_arrived(recorder.visit))
        recorder_note_client(
            (struct client_event){.kind = is_ours ? CLIENT_ARRIVES : CLIENT_BRINGS_CUPTI});
    return is_ours && client_has_arrived(recorder.visit);
}
