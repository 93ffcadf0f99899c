/* What "roofprobe calibrate" has stored about each device, to be copied into the profile. */
#ifndef ROOFPROBE_CALIBRATION_H
#define ROOFPROBE_CALIBRATION_H

#include <stdint.h>

/* Reads the files of the devices that are new in the table, and waits a second at most. */
void calibration_load(void);

/* NULL or empty if the device has none, or if it has not been read yet. */
const char *calibration_of(uint32_t ordinal);

#endif
