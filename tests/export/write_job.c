/* write_job FOLDER RANKS KERNELS SHAPES: a made-up job whose rows spread over the whole chart. */
#include "report/cli/command.h"
#include "report/util/text.h"
#include "tests/report/synthetic.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    OPERATORS = 40,
    LAUNCHES = 60,
};

struct job {
    const char *folder;
    unsigned long ranks;
    unsigned long kernels;
    unsigned long shapes;
};

/* From 0 to 1, the same in every rank. Multiples of an irrational number spread out evenly. */
static double scatter(unsigned long number, double prime)
{
    return fmod((double)(number + 1) * sqrt(prime), 1);
}

static void add_work(struct synthetic_row *row, unsigned long kernel, double duration_ns)
{
    double intensity = pow(10, 4 * scatter(kernel, 2) - 1.3);
    bool is_tensor = intensity > 60;
    double roof_per_s =
        fmin(intensity * DRAM_ROOF_PER_S, is_tensor ? BF16_ROOF_PER_S : FP32_ROOF_PER_S);
    double flop = (0.2 + 0.7 * scatter(kernel, 3)) * roof_per_s * 1e-9 * (duration_ns - 2000);
    double bytes = round(flop / intensity);
    double cached_bytes = round(bytes * (1 + scatter(kernel, 5)));

    row->values[is_tensor ? HGMMA_BF16 : COUNTER_FFMA] = round(is_tensor ? flop : flop / 2);
    row->values[COUNTER_DRAM_READ_BYTES] = bytes;
    row->values[COUNTER_L2_SECTORS] = row->values[COUNTER_L2_SM_SECTORS] = round(cached_bytes / 32);
    row->values[COUNTER_L1_BYTES] = 2 * cached_bytes;
    row->values[COUNTER_GLOBAL_BYTES] = kernel % 4 ? 2 * cached_bytes : round(bytes / 2);
    row->values[COUNTER_WARP_INSTRUCTIONS] = round(bytes / 24);
}

static void add_row(struct synthetic *synthetic, unsigned long kernel, unsigned long shape)
{
    char *name = text_format("_ZN7library6native12kernel_%05luILi4EZZZNS0_16launch_functionsERNS_"
                             "18TensorIteratorBaseEENKUlvE_clEvENKUlvE0_clEvEUlffE_St5arrayIPcLm3"
                             "EEEEviT0_T1_",
                             kernel);
    double size = pow((double)shape + 1, 2) * pow(10, 2.5 * pow(scatter(kernel, 7), 3));
    double duration_ns = (2200 + 1000 * size) * (1 + 0.01 * (synthetic->run.rank % 5));
    struct synthetic_row row = synthetic_sampled(name, LAUNCHES, duration_ns);

    row.record.shape.grid[0] = (uint32_t)(132 * size);
    add_work(&row, kernel, 2200 + 1000 * size);
    synthetic_add_range_use(synthetic, 1 + (uint32_t)(kernel % OPERATORS),
                            synthetic_add(synthetic, &row), LAUNCHES);
    free(name);
}

static void add_ranges(struct synthetic *synthetic)
{
    for (unsigned i = 0; i <= OPERATORS; i++) {
        char *name = i ? text_format("operator_%02u", i) : text_copy("step");
        synthetic_add_range(synthetic, i ? 0 : PROFILE_NONE, name);
        free(name);
    }
}

static void write_rank(const struct job *job, uint32_t rank)
{
    struct synthetic synthetic = synthetic_begin(&(struct synthetic_gpu){
        .calibration = "{\"version\": 1, \"ceilings\": {\"dram\": {\"rate\": 2.9e12}, \"fp32\": "
                       "{\"rate\": 6.4e13, \"sm_clock_hz\": 2e9}, \"tensor_bf16\": "
                       "{\"rate\": 7.6e14, \"sm_clock_hz\": 1.6e9}}}"});
    char *path = text_format("%s/rank%u" PROFILE_SUFFIX, job->folder, rank);

    synthetic.run.rank = rank;
    synthetic.run.rank_count = (uint32_t)job->ranks;
    add_ranges(&synthetic);
    for (unsigned long kernel = 0; kernel < job->kernels; kernel++)
        for (unsigned long shape = 0; shape < job->shapes; shape++)
            add_row(&synthetic, kernel, shape);
    synthetic_save(&synthetic, path);
    free(path);
}

int main(int argc, char **argv)
{
    struct job job = {.folder = argv[argc > 1]};

    if (argc != 5 || !command_parse_whole(argv[2], &job.ranks) ||
        !command_parse_whole(argv[3], &job.kernels) || !command_parse_whole(argv[4], &job.shapes)) {
        fputs("Usage: write_job FOLDER RANKS KERNELS SHAPES\n", stderr);
        return EXIT_BAD_INPUT;
    }
    for (uint32_t rank = 0; rank < job.ranks; rank++)
        write_rank(&job, rank);
    return EXIT_FINE;
}
