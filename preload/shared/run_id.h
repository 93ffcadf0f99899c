/*
 * The identity that the processes of one job share. Each works it out by itself, so the recorder
 * neither changes the environment nor does anything in a process that launches no kernel.
 */
#ifndef ROOFPROBE_RUN_ID_H
#define ROOFPROBE_RUN_ID_H

/* 'roofprobe run' hands the identity down in this variable. */
#define RUN_ID_INHERITED "ROOFPROBE_PARENT_RUN"

/* Empty for ranks that share nothing which a repeat of the job would not share too. */
struct run_id {
    char text[16];
};

/* Of the run that this process is a part of. */
struct run_id run_id_find(void);

/* Of a run that begins with this process, or with the launch that it is a rank of. */
struct run_id run_id_begin(void);

struct run_id run_id_from_text(const char *text);

#endif
