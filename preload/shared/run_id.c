#include "preload/shared/run_id.h"

#include "preload/shared/ancestors.h"
#include "preload/shared/launcher.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Where a run begins on this node. */
struct origin {
    struct ancestor process;
    struct run_id id;
    bool is_inherited;     /* From a 'roofprobe run' that may be gone, or on another node. */
    bool is_typed_in_rank; /* At a prompt that a launcher started, as by 'srun --pty bash'. */
};

struct run_id run_id_from_text(const char *text)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    struct run_id id;

    for (; *text; text++) {
        hash = (hash ^ (unsigned char)*text) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 29;
    }
    snprintf(id.text, sizeof id.text, "%012" PRIx64, hash >> 16);
    return id;
}

/* Pids repeat in time, between boots and between containers; with these facts they do not. */
static struct run_id id_of_process(const struct ancestor *process)
{
    FILE *stream = fopen("/proc/sys/kernel/random/boot_id", "re");
    char boot[40] = "";
    char space[40] = "";
    char text[160];

    if (stream) {
        boot[fread(boot, 1, sizeof boot - 1, stream)] = '\0';
        fclose(stream);
    }
    if (readlink("/proc/self/ns/pid", space, sizeof space - 1) < 0)
        *space = '\0';
    snprintf(text, sizeof text, "%s %s %ld %llu", boot, space, process->pid,
             process->started_ticks);
    return run_id_from_text(text);
}

/* A server, such as Jupyter or tmux, gives each of its jobs a session. So do launchers to ranks. */
static bool begins_job(const struct ancestor *child, const struct ancestor *parent,
                       const char *marker)
{
    return child->session != parent->session && strcmp(child->name, "hydra_pmi_proxy") != 0 &&
           !(marker && ancestor_has_variable(child, marker, ""));
}

/* Climbs to the outermost preloaded process, unless a new run begins with this one. */
static struct origin find_origin(const struct ancestor *self, const char *marker, bool is_new)
{
    const char *inherited = getenv(RUN_ID_INHERITED);
    struct origin origin = {*self, .is_inherited = !is_new && inherited && *inherited};
    struct ancestor parent;

    for (; ancestor_parent(&origin.process, &parent); origin.process = parent) {
        if (origin.is_inherited && !ancestor_has_variable(&parent, RUN_ID_INHERITED, inherited))
            break;
        if (ancestor_is_prompt(&parent)) {
            origin.is_inherited = false;
            origin.is_typed_in_rank = marker && ancestor_has_variable(&parent, marker, "");
            break;
        }
        if (is_new || begins_job(&origin.process, &parent, marker) ||
            !ancestor_is_preloaded(&parent))
            break;
    }
    if (origin.is_inherited)
        snprintf(origin.id.text, sizeof origin.id.text, "%s", inherited);
    else
        origin.id = id_of_process(&origin.process);
    return origin;
}

/* Whether every rank finds this same origin. */
static bool holds_all_ranks(const struct origin *origin, const struct ancestor *self,
                            const struct launch_facts *launch)
{
    if (origin->is_inherited && launch->exports_all)
        return true;
    /* A process that is the origin and a rank has numbered itself, and the others start elsewhere.
     */
    if (!launch->is_on_one_node || strcmp(origin->id.text, id_of_process(self).text) == 0)
        return false;
    return origin->is_inherited || !ancestor_has_variable(&origin->process, launch->marker, "");
}

static struct run_id id_of_launch(const struct launch_facts *launch, struct ancestor process)
{
    struct ancestor parent;

    if (*launch->name)
        return run_id_from_text(launch->name);
    /* Only a launcher that counts its own ranks is known to be a process that ends with the job. */
    if (!launch->is_on_one_node || strcmp(launch->marker, "RANK") == 0)
        return (struct run_id){""};
    for (; ancestor_parent(&process, &parent); process = parent)
        if (!ancestor_has_variable(&parent, launch->marker, ""))
            return id_of_process(&parent);
    return (struct run_id){""};
}

/* A job that a profiled script submits inherits its variables, and is another run all the same. */
static struct run_id within_batch_job(struct run_id id)
{
    const char *job = getenv("SLURM_JOB_ID");
    char text[64];

    if (!job)
        return id;
    snprintf(text, sizeof text, "%s %s", id.text, job);
    return run_id_from_text(text);
}

static struct run_id identify(bool is_new)
{
    struct launch_facts launch;
    struct ancestor self;
    bool is_rank = launcher_facts(&launch);

    if (!ancestor_self(&self))
        return is_rank && *launch.name ? run_id_from_text(launch.name) : (struct run_id){""};

    struct origin origin = find_origin(&self, is_rank ? launch.marker : NULL, is_new);
    if (!is_rank || origin.is_typed_in_rank || holds_all_ranks(&origin, &self, &launch))
        return origin.is_inherited ? within_batch_job(origin.id) : origin.id;
    return id_of_launch(&launch, origin.process);
}

struct run_id run_id_find(void)
{
    return identify(false);
}

struct run_id run_id_begin(void)
{
    return identify(true);
}
