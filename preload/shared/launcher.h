/* What a launcher's variables say about this process. */
#ifndef ROOFPROBE_LAUNCHER_H
#define ROOFPROBE_LAUNCHER_H

#include <stdbool.h>
#include <stdint.h>

struct launcher_rank {
    uint32_t rank; /* PROFILE_NONE without a launcher. */
    uint32_t count;
    char job[128]; /* Shared by the ranks, and perhaps by other jobs. */
};

/* By the innermost launcher: torchrun and mpirun often run inside a Slurm job. */
struct launcher_rank launcher_rank(void);

/* The launch that this process is a part of. */
struct launch_facts {
    const char *marker; /* A variable that the ranks have and the launcher lacks. */
    char name[512];     /* The same on every node and for no other launch; or empty. */
    bool is_on_one_node;
    bool exports_all; /* The ranks get the launcher's environment on every node. */
};

/* False unless a launcher has started several ranks. */
bool launcher_facts(struct launch_facts *facts);

#endif
