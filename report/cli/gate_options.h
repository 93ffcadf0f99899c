/* The options that compare and history share: thresholds, what a run is, and where to write. */
#ifndef ROOFPROBE_CLI_GATE_OPTIONS_H
#define ROOFPROBE_CLI_GATE_OPTIONS_H

#include "report/compare/thresholds.h"
#include "report/nightly/page.h"

#define GATE_HELP                                                                                  \
    "  --threshold PERCENT       how much slower a kernel may get (3%)\n"                          \
    "  --total PERCENT           the same for all kernels together (as their own allow)\n"         \
    "  --kernel REGEX=PERCENT    a threshold for some kernels; REGEX=ignore leaves them out\n"     \
    "  --min-share PERCENT       kernels with less of the time count only in the total (1%)\n"     \
    "  --thresholds FILE         the same, from lines such as 'threshold = 5%' and\n"              \
    "                            'kernel gemm = 10%'; the options above override it\n"             \
    "  --check                   only check the thresholds, and read no runs\n"                    \
    "  --group HOW               name (the default), or shape: judge each launch shape alone\n"    \
    "  --run-per-folder          take the profiles in each folder as one run\n"                    \
    "  --allow-incomplete        accept runs of which a process did not end cleanly\n"             \
    "  -o, --output FILE         write to FILE, with the text still on standard output; may be\n"  \
    "                            given several times, for several formats\n"

/* A table of these starts with the text format, and ends with a zeroed row. */
struct gate_format {
    const char *name;
    const char *suffix;
    const struct page_style *style; /* NULL where the writer needs only the page's stream. */
    void (*write)(const void *subject, const struct page *page);
};

struct gate_options {
    const struct gate_format *formats;
    struct thresholds thresholds;
    bool is_by_shape;
    bool is_run_per_folder;
    bool allows_incomplete;
    bool only_checks;
    const struct gate_format *format; /* NULL unless it was asked for. */
    const char **outputs;
    size_t output_count;
};

/* Returns an exit status, and leaves optind at the first path. Release the options either way. */
int gate_options_parse(struct gate_options *options, const struct gate_format *formats, int argc,
                       char **argv);
void gate_options_release(struct gate_options *options);

/* Writes the subject wherever the options say. Returns 0 or -1. */
int gate_options_write(const struct gate_options *options, const void *subject,
                       struct error *error);

#endif
