/* Turns the table into a profile. It makes no CUDA call: at exit the driver may be gone. */
#ifndef ROOFPROBE_WRITER_H
#define ROOFPROBE_WRITER_H

#include "preload/shared/profile_builder.h"

/* Notes the start of the recording, and what describes the process. */
void writer_start(void);

enum writer_kind {
    WRITER_SNAPSHOT,  /* It leaves out the cubins, to stay small. */
    WRITER_CUT_SHORT, /* At exit, but the last records have not been read. */
    WRITER_COMPLETE,
};

/* Takes the table lock. */
bool writer_build(struct profile_builder *builder, enum writer_kind kind);

#endif
