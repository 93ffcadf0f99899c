/* What to sample and time, and when to visit. Nothing here touches more than its arguments. */
#ifndef ROOFPROBE_POLICY_H
#define ROOFPROBE_POLICY_H

#include "preload/table/table.h"

enum {
    /* Every row gets this many launches through the sampler, so that its first ones are traced. */
    WATCHED_LAUNCHES = 4,
    /* A row is ranked after 2, 8 and this many launches. */
    LAST_EARLY_RANKING = 32,
    /* The first launch may be the only one, and is often too cold to stand for the others. */
    FIRST_TIMINGS = 2,
    MAX_WAITING = 512,
};

enum action {
    ACTION_LAUNCH,  /* Undisturbed. */
    ACTION_RANK,    /* Wait for the times so far, rank the rows, and ask again. */
    ACTION_PASS,    /* Under one pass of counters, with no replay. */
    ACTION_DISCARD, /* Under the open pass, which it does not need, as closing that costs more. */
    ACTION_BYPASS,  /* Undisturbed, while a selective pass stays open. */
    ACTION_REPLAY,
    ACTION_UNROLL, /* For a graph: its nodes run one by one in its place. */
};

/* What to do with one launch follows from these two. */
struct candidate {
    enum reason excluded;
    uint32_t code_flags;
    bool may_wait; /* For other work, so it must never run alone. */

    uint64_t launches;  /* Before this one. */
    bool recurs;        /* It or its family has been launched often enough to be ranked. */
    double duration_ns; /* 0: neither it nor its family has been timed. */
    uint64_t needed_passes;
    bool sampled; /* It has some pass already. */
    bool wanted;
    bool family_wanted; /* It recurs, and a row that differs only in its arguments is wanted. */
    bool ranked;
    bool is_even;       /* Its launches so far have all taken the same time. */
    bool shape_changes; /* Its kernel's does, so it may not come again but stands for others. */
    bool may_be_eager;  /* Few of its family have been sampled before they were ranked. */
};

/* Whether the program is timing the launch with events of its own. */
enum timers {
    TIMERS_NONE,
    TIMERS_ON_STREAM, /* What the recorder adds to the stream can be measured and taken out. */
    TIMERS_ELSEWHERE,
};

struct circumstances {
    enum reason unavailable; /* Why there are no counters at the moment. */
    bool detail;
    bool replay_is_asked_for; /* By the mode or a budget. */
    bool capturing;
    bool budget_left;
    bool eager_budget_left;
    bool may_rank;

    bool host_memory;
    bool shared_memory;
    bool unrestored_memory;
    bool several_cuda_threads;
    bool single_threaded;
    bool memory_short;
    bool unreliable_replay;
    enum timers timers;

    unsigned next_pass; /* The cheapest to reach. */
    bool window_open;   /* On that pass, in this launch's context. */
    bool window_worth_keeping;
    bool window_selective;    /* Launches can bypass it, at no cost. */
    bool window_patches;      /* Its pass slows kernels down many times. */
    uint64_t deferred_passes; /* No window is opened for these, as others are due first. */
};

struct decision {
    enum action action;
    unsigned pass;
    enum reason reason; /* Why the row has no counters, should the program end now. */
    bool look_again;    /* At its next launch, even with no new ranking. */
};

struct decision policy_decide(const struct candidate *kernel, const struct circumstances *now);

/* Which rows are heavy enough to be worth counters, and how far each has come. Start with zeros. */
struct ranking {
    struct row_rank {
        uint64_t promised;         /* Passes under way, whose values are not decoded yet. */
        uint64_t rank_again_at;    /* The launches before one waits for a ranking again. */
        uint64_t launches;         /* At the last ranking. */
        double recent_launches;    /* A count that fades. */
        uint64_t checked_launches; /* See struct shapes_rank. */
        uint8_t retakes;
        bool is_eager; /* Sampled before its weight was known. */
        bool is_wanted;
        bool was_launched; /* Since the ranking before. */
    } rows[PROFILE_MAX_ROWS];
    struct family_rank {
        uint16_t eager_rows, retakes;
        uint8_t trace_demands;
        uint8_t failures; /* Of its samples, since the last that worked. */
        bool is_wanted;   /* One of its rows is. */
    } families[PROFILE_MAX_ROWS];
    /* Whether a kernel's shapes come again is checked each time that its launches have grown. */
    struct shapes_rank {
        uint64_t checked_launches;
        uint64_t novel_launches; /* At the last check that found new shapes. */
        uint64_t done_passes;
        uint8_t samples[PLAN_MAX_PASSES];
        uint8_t pc_launches; /* Under PC sampling. */
        bool has_run;        /* Noted only if it may wait. */
        bool is_wanted;
        bool is_proof; /* Its grids have changed, and not only its arguments. */
        struct shapes_sums {
            uint64_t launches;
            unsigned old_rows, recurring_rows, new_rows, grids, new_grids;
            double total_ns, measured_ns;
            struct row *unsampled; /* If there is one, or else any. */
        } sums;
    } shapes[PROFILE_MAX_ROWS];
    struct waiting_row {
        struct row *row;
        double weight_ns;
    } waiting[MAX_WAITING]; /* Wanted, and still being launched. */
    unsigned waiting_count;
    uint64_t step_launches; /* Within so many of the program's, each waiting row comes once. */
    uint64_t grew_at_launches;
    bool shapes_change;                      /* Those of some kernel do. */
    uint64_t updated_ns, opened_ns, grew_ns; /* The last is when it last wanted a new row. */
};

struct ranking_input {
    struct row_facts *rows; /* Sets is_stale where a sample is to be taken again. */
    size_t count;
    uint64_t now_ns;
    bool is_early; /* It has seen too little to do more than pick out the rows that dominate. */
    bool is_steady;
    bool shares_gpu;
    bool is_between_visits;
    bool gave_counters_back; /* During this visit or an earlier one. */
};

void ranking_update(struct ranking *ranking, struct ranking_input input);

/* Fills in each kernel's sums, and finds those whose shapes keep changing. True if any do. */
bool shapes_update(struct ranking *ranking, struct ranking_input input);

/* A launch of the row is being sampled in these passes. */
void ranking_promise(struct ranking *ranking, const struct row *row, uint64_t passes);

/* The passes have ended, and a kernel whose shapes change makes do with the samples that it has. */
void ranking_settle(struct ranking *ranking, const struct row *row, uint64_t passes);

static inline bool ranking_wants(const struct ranking *ranking, const struct row *row)
{
    return row_shapes(row)->keep_changing ? ranking->shapes[row_shapes(row)->number].is_wanted
                                          : ranking->rows[row->number].is_wanted;
}

/*
 * Whether the program has repeated itself since its last new shape. Each batch of newly wanted rows
 * costs a round of passes, so they are best picked all at once.
 */
bool ranking_is_steady(const struct tallies *sums, uint64_t now_ns);

static inline uint64_t ranking_needed(const struct ranking *ranking, const struct row *row)
{
    uint64_t done =
        row_shapes(row)->keep_changing ? ranking->shapes[row_shapes(row)->number].done_passes : 0;

    return row->needed_passes & ~(ranking->rows[row->number].promised | done);
}

/* How many waiting rows of a device need one of these passes. */
unsigned ranking_waiting(const struct ranking *ranking, const struct device *device,
                         uint64_t passes);

/*
 * The passes that this row should not start, so that many waiting rows share their rounds: all but
 * the nearest from next_pass on that enough of their time needs.
 */
uint64_t ranking_deferred_passes(const struct ranking *ranking, const struct row *row,
                                 unsigned next_pass);

/* The time that sampling may take: for kernels whose weight is not known yet, and wanted ones. */
enum budget {
    BUDGET_EAGER,
    BUDGET_RANKED,
    BUDGET_COUNT
};

struct budgets {
    double full_ns[BUDGET_COUNT], left_ns[BUDGET_COUNT];
    double overhead_percent;
    uint64_t refilled_ns;
};

struct budgets budgets_make(const struct config *settings, bool is_python, uint64_t copies,
                            uint64_t now_ns);
bool budget_left(struct budgets *budgets, enum budget budget, uint64_t now_ns);

/*
 * Tracing is paid for from an allowance that starts full and refills with the overhead budget, so
 * short runs are traced whole. A visit ends with a stretch of random length, which stands for the
 * time until the next and cannot fall in step with the program's own period.
 */
struct schedule {
    double spent_ns; /* Of the allowance. */
    double run_ns;
    double left_at_ns;    /* The run_ns at which the last visit ended. */
    uint64_t work;        /* Launches and copies traced so far. */
    uint64_t stretch_end; /* The work at which the visit has had enough. */
    uint64_t random;
    unsigned visits;
};

void schedule_advance(struct schedule *schedule, double elapsed_ns, uint64_t work,
                      double overhead_percent);
void schedule_extend(struct schedule *schedule, bool is_last_stretch);
bool schedule_is_spent(const struct schedule *schedule);
bool schedule_has_had_enough(const struct schedule *schedule);
bool schedule_wants_visit(const struct schedule *schedule); /* To keep the times current. */
bool schedule_is_overdrawn(const struct schedule *schedule);
bool schedule_must_end_visit(const struct schedule *schedule); /* Even one that is still needed. */
bool schedule_allows_leaving(const struct schedule *schedule); /* Else CUPTI would leak too much. */

/* Of a row or a graph, for the chance that events time a launch after the first timings. */
struct share_facts {
    uint64_t launches;
    double duration_ns; /* Of one launch. */
    double cost_ns;     /* Of timing one. */
    double overhead_percent;
};

double share_to_time(struct share_facts facts);

/* A launch is timed if a uniform 32-bit draw is at least this. */
uint32_t share_threshold(double share);

enum reading_kind {
    READING_QUEUED, /* The GPU reached the first event only after the second was queued. */
    READING_IDLE,   /* The GPU passed the first event, and then waited for the launch. */
    READING_NODE,   /* The events are nodes of a graph. */
};

/* The time between two events, from which the duration of the kernel between them follows. */
struct reading {
    enum reading_kind kind;
    double elapsed_ns;
    double launch_call_ns; /* These two are the host's time in the driver. */
    double record_calls_ns;
    bool is_shared;    /* Another thread launched on the stream meanwhile. */
    bool is_contended; /* Another thread launched on any stream meanwhile. */
};

/* The longest that the kernel can have taken. */
double reading_bound_ns(struct reading reading);

/*
 * 0 if the reading says too little. It may be rougher for a row that has no time yet. shortest_ns
 * is the least of the row's typical time and the bounds of its readings, this one included.
 */
uint64_t reading_duration_ns(struct reading reading, bool is_first, double shortest_ns);

#endif
