/* Facts about the host process. */
#ifndef ROOFPROBE_PROCESS_H
#define ROOFPROBE_PROCESS_H

#include "preload/host/common.h"
#include "preload/shared/launcher.h"

#include <pthread.h>

/* What the program has done with CUDA, as far as the safety of a sample depends on it. */
struct process_use {
    atomic_uint cuda_threads;
    atomic_uint captures;
    atomic_bool has_ranks;
    atomic_bool several_contexts;
    atomic_bool created_stream;
    atomic_bool host_memory;       /* Pinned or registered, so kernels can reach it. */
    atomic_bool shared_memory;     /* Peer, IPC, imported or managed: others may write it. */
    atomic_bool unrestored_memory; /* Of a kind that a replay is not known to put back. */
    atomic_bool traced_graph;
    atomic_bool graph_objects; /* User objects, which live only as long as their graph runs. */
    /* Work that may wait for something has been queued since the GPU was last seen idle. */
    atomic_bool may_be_blocked;
};

extern struct process_use process_use;

/* Notes what the program may change later: its stderr, its working folder, the library's path. */
void process_note_start(void);
const char *process_library_path(void);

/* A relative path counts from the folder at the start. False if the result does not fit. */
bool process_absolute_path(char *absolute, size_t size, const char *path);

/* As at the first call, since the worker must not read variables while the program sets some. */
struct launcher_rank process_rank(void);

/* Whether the program has one thread, leaving out the driver's and the recorder's. */
bool process_is_single_threaded(void);

bool process_is_python(void);

/* Threads inherit their creator's name. Between these calls they get the recorder's. */
struct thread_name {
    char text[16];
};

struct thread_name process_name_helpers(void);
void process_restore_name(struct thread_name name);
bool process_on_helper_thread(void);

/* A thread with the recorder's name that takes no signal but those of faults. */
bool process_start_helper(pthread_t *thread, void *(*work)(void *));

#endif
