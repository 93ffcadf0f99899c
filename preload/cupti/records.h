/* Turns a buffer of activity records into times in the table. */
#ifndef ROOFPROBE_RECORDS_H
#define ROOFPROBE_RECORDS_H

#include "preload/host/common.h"

enum {
    RECORD_BUFFER_BYTES = 64 << 10
};

void records_read(uint8_t *buffer, size_t valid_bytes);

/* Under the table lock. The ids and names in the records of the next attachment are new ones. */
void records_forget_attachment(void);

#endif
