/* Paths that the recorder and the reporter must read alike. Callers free the results. */
#ifndef ROOFPROBE_PLACES_H
#define ROOFPROBE_PLACES_H

#define PLACES_DEFAULT_OUTPUT "roofprobe-out"

/*
 * With a leading ~ or ~USER replaced, which a shell leaves alone in quotes and after --option=, and
 * a CI file or a Dockerfile everywhere. NULL if that home folder is not known.
 */
char *places_expand(const char *path);

/* Where calibrations are kept unless ROOFPROBE_CALIBRATION is set. NULL without a home folder. */
char *places_default_calibration(void);

#endif
