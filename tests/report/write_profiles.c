/* write_profiles FOLDER RANKS KERNELS: a made-up job, for the command-line test and for timing. */
#include "report/cli/command.h"
#include "report/util/text.h"
#include "tests/report/synthetic.h"

#include <stdio.h>
#include <stdlib.h>

static void add_kernel(struct synthetic *synthetic, uint32_t rank, unsigned long number)
{
    char *name = text_format("_ZN7library6detail12kernel_%05luIfLi256EEEvPKT_PS2_i", number);
    double n = 1e6 * (double)(number + 10);
    struct synthetic_row row = synthetic_vector_add(n, 0.004 * n * (1 + 0.01 * (rank % 5)));

    row.name = name;
    synthetic_add(synthetic, &row);
    free(name);
}

static void write_rank(const char *folder, uint32_t rank, unsigned long kernels)
{
    struct synthetic synthetic = synthetic_begin(&(struct synthetic_gpu){
        .calibration = "{\"version\": 1, \"ceilings\": {\"dram\": {\"rate\": 3.1e12}}}"});
    char *path = text_format("%s/rank%u" PROFILE_SUFFIX, folder, rank);

    synthetic.run.rank = rank;
    for (unsigned long i = 0; i < kernels; i++)
        add_kernel(&synthetic, rank, i);
    synthetic_add_range(&synthetic, PROFILE_NONE, "step");
    synthetic_add_range_use(&synthetic, 0, 0, 1);
    synthetic_save(&synthetic, path);
    free(path);
}

int main(int argc, char **argv)
{
    unsigned long ranks;
    unsigned long kernels;

    if (argc != 4 || !command_parse_whole(argv[2], &ranks) ||
        !command_parse_whole(argv[3], &kernels) || kernels == 0) {
        fputs("Usage: write_profiles FOLDER RANKS KERNELS\n", stderr);
        return EXIT_BAD_INPUT;
    }
    for (uint32_t rank = 0; rank < ranks; rank++)
        write_rank(argv[1], rank, kernels);
    return EXIT_FINE;
}
