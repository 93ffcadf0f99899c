/* What to do with one launch: a pure function of what has been seen. */
#ifndef ROOFPROBE_POLICY_H
#define ROOFPROBE_POLICY_H

#include "preload/code/scan.h"

enum {
    TRIALS_TO_PASS = 2,
    TRIALS_TO_FAIL = 2,
    /* Every row gets this many launches through the sampler, so that its first ones are traced. */
    WATCHED_LAUNCHES = 4,
    /* A row is ranked after 2, 8 and this many launches. */
    LAST_EARLY_RANKING = 32,
};

enum action {
    ACTION_LAUNCH, /* Undisturbed. */
    ACTION_RANK,   /* Wait for the times so far, rank the rows, and ask again. */
    ACTION_TRIAL,  /* Undisturbed but alone, to see whether it finishes that way. */
    ACTION_PASS,   /* Under one pass of counters, with no replay. */
    ACTION_RIDE,   /* Under the open pass, which it does not need, as closing that costs more. */
    ACTION_BYPASS, /* Undisturbed, while a selective pass stays open. */
    ACTION_REPLAY,
};

struct candidate {
    enum reason excluded;
    uint32_t code_flags;
    unsigned trials_passed;
    unsigned trials_failed;
    bool overlapped;
    bool points_outside;

    uint64_t launches;  /* Before this one. */
    bool recurs;        /* It or its family has been launched often enough to be ranked. */
    double duration_ns; /* 0: neither it nor its family has been timed. */
    uint64_t needed_passes;
    bool sampled; /* It has some pass already. */
    bool wanted;
    bool kin_wanted; /* It recurs, and a row that differs only in its arguments is wanted. */
    bool ranked;
    bool may_be_eager; /* Few of its family have been sampled before they were ranked. */
};

struct circumstances {
    enum reason unavailable; /* Why there are no counters at the moment. */
    bool detail;
    bool capturing;
    bool budget_left;
    bool eager_budget_left;
    bool may_rank;

    bool created_stream;
    bool host_memory;
    bool shared_memory;
    bool unrestored_memory;
    bool several_cuda_threads;
    bool single_threaded;
    bool memory_short;
    bool unreliable_replay;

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

/* Whether the evidence says that it finishes when it runs alone. */
bool policy_trusts(const struct candidate *kernel, const struct circumstances *now);

/* Whether no trial could give that evidence. */
bool policy_distrusts(const struct candidate *kernel, const struct circumstances *now);

#endif
