/* When the profile is written: about once a second, so that a crash loses little, and at exit. */
#ifndef ROOFPROBE_OUTPUT_H
#define ROOFPROBE_OUTPUT_H

void output_start(void);

/* Writes the complete profile, and has it reported. */
void output_finish(void);

#endif
