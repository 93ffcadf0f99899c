#!/bin/bash
# What compare decides, and the causes that it gives.
# shellcheck source=tests/compare/common.sh
source "$(dirname "$0")/common.sh"

# Three base runs, in which "small" has a tenth of the time.
for run in 1 2 3; do
    record "base/$run" "start=${run}00" kernel=large "us=900$run" kernel=small "us=100$run"
done

# against STATUS KEY=VALUE... [-- OPTION...]: the keys describe "small".
against() {
    local status=$1 keys=()
    shift
    while (($#)) && [[ $1 != -- ]]; do
        keys+=("$1")
        shift
    done
    record new/run kernel=large us=9000 kernel=small "${keys[@]}"
    gives "$status" compare base new "${@:2}"
}

against 0
says 'No regression. Base: 3 runs on Test GPU'
against 0 us=1025
against 1 us=1052
says 'slower 20.0 ms 21.0 ms +5.0%'
says 'small the same work done slower'
against 0 us=800 flop=8e8
says 'fewer FLOP (1.00 G to 800 M a launch)'

# Each cause, and no other.
cause() {
    against 1 "${@:2}" -- --format json
    holds ".kernels[0] | .title == \"small\" and .why == \"$1\""
}
cause 'more FLOP (1.00 G to 1.20 G a launch)' us=1200 flop=1.2e9
cause 'more bytes (1.00 GB to 1.20 GB a launch)' us=1200 bytes=1.2e9
cause 'more bytes of DRAM traffic (1.00 GB to 1.50 GB a launch)' us=1200 dram=1.5e9
cause 'more launches (20 to 30)' launches=30
cause 'more registers (32 to 96)' us=1200 registers=96
cause 'more spills or stack (0 B to 64 B)' us=1200 local=64
cause 'more launches (20 to 30); more FLOP (1.00 G to 1.50 G a launch)' us=1500 flop=1.5e9 launches=30
cause 'the same work done slower' us=1200 flop=1.01e9 clock=1.99e9
cause 'different work done slower' us=1200 flop=5e8
cause 'slower launches, with no counters to tell whether the work changed' us=1200 reason=1

# A benchmark of fixed length makes fewer launches; merged launches are no regression.
against 1 us=2000 launches=10
says 'scaled from 10 launches to the former 20'
against 0 us=2000 launches=10 flop=2e9 grid=264

# One stall is chance; many are a regression that the median does not show.
against 0 stall_us=50000
record steady kernel=a launches=1000
record stalling kernel=a launches=1000 stalls=30 stall_us=10000
gives 1 compare steady.roofprobe stalling.roofprobe
says 'the slowest launches take longer'

# Only one of two equal runs has a sample from which the cost of tracing is taken off.
record corrected kernel=a grid=1000000 sampled_us=940
record uncorrected kernel=a grid=1000000 reason=18
gives 0 compare corrected.roofprobe uncorrected.roofprobe

# Thresholds. A kernel within its own does not break the total's, unless that is set.
against 0 us=1060 -- --threshold 10
against 1 us=1020 -- --kernel small=1.5%
against 0 us=1500 -- --kernel 'sm.*=60%'
against 1 us=1500 -- --kernel small=60% --total 2%
says 'all kernels together are slower'
against 0 us=9000 -- --kernel small=ignore --total 1%
against 0 us=1100 -- --min-share 20%
against 1 us=1100 -- --min-share 20% --kernel small=5%
printf 'threshold = 20%%\n' >limits
against 0 us=1100 -- --thresholds limits
against 1 us=1100 -- --threshold 5% --thresholds limits
against 0 -- --kernel smal1=5%
says "'smal1' fits no kernel"

# Runs that scatter make a change noise; one far outside them is no pass.
for run in 900 1000 1100; do record "noisy/$run" "start=$run" kernel=a "us=$run"; done
record near kernel=a us=1080
gives 0 compare noisy near.roofprobe
says 'noisy 20.0 ms 21.6 ms +8.0%'
record far kernel=a us=1300
gives 2 compare noisy far.roofprobe
says 'the runs scatter too much'

# New, vanished and renamed kernels.
record changed kernel=large us=9000 kernel=fresh
gives 0 compare base changed.roofprobe --format json
holds '[.kernels[] | [.title, .result]] == [["fresh", "new"], ["small", "vanished"], ["large", "same"]]'
record added kernel=large us=9000 kernel=small kernel=fresh
gives 1 compare base added.roofprobe
record floats kernel=_Z5scalePfi
record longs kernel=_Z5scalePfl us=1100
gives 1 compare floats.roofprobe longs.roofprobe
says 'formerly scale(float*, int)'
record two kernel=other us=9000 kernel=_Z4gemmILi64EEvv kernel=_Z4gemmILi32EEvv
record one kernel=other us=9000 kernel=_Z4gemmILi16EEvv
gives 0 compare two.roofprobe one.roofprobe
says '1 new, 2 vanished'

# A build that replaces its kernels is judged by its total, unless next to nothing replaces them.
record fused kernel=fused us=2500
gives 0 compare base fused.roofprobe --format json
holds '.total | .result == "faster" and (.change + 0.75 | fabs) < 0.001'
says "New kernels replace those with 100% of the base's time"
gives 2 compare base fused.roofprobe --max-vanished 50%
record fused kernel=fused us=1500 kernel=small
gives 0 compare base fused.roofprobe
record fused kernel=fused us=11000
gives 1 compare base fused.roofprobe
says 'all kernels together are slower'
record fused kernel=report_error us=20 kernel=small
gives 2 compare base fused.roofprobe

# Kernels with one short name are told apart.
long=$(printf 'n%.0s' {1..70})
record namesakes kernel=_Z1fPf kernel=_Z1fPd "kernel=_ZN71${long}a1gEv" "kernel=_ZN71${long}b1gEv"
gives 0 compare namesakes.roofprobe namesakes.roofprobe --format json
holds '[.kernels[].title] | unique | length == 4 and .[:2] == ["f(double*)", "f(float*)"]'

# A small shape that slows is lost in its kernel's sum, unless shapes are judged alone.
record shapes kernel=a us=9000 grid=900 kernel=a us=500 grid=50
record slower kernel=a us=9000 grid=900 kernel=a us=600 grid=50
gives 0 compare shapes.roofprobe slower.roofprobe
gives 1 compare shapes.roofprobe slower.roofprobe --group shape

record elsewhere 'gpu=Other GPU' driver=13010 kernel=large us=9000 kernel=small
gives 0 compare base elsewhere.roofprobe
says 'the GPU differs: Test GPU (132 SMs), then Other GPU (132 SMs)'
says 'the driver differs: CUDA 13.0, then 13.1'

# It never passes for want of data.
against 2 us=0
says '1 kernel has no time'
against 2 -- --kernel .=ignore
record untimed timing_reason=5 kernel=large us=0 kernel=small us=0
gives 2 compare base untimed.roofprobe
says 'CUPTI was not found'
gives 2 compare untimed.roofprobe base
gives 2 compare untimed.roofprobe untimed.roofprobe
record bare
gives 2 compare base bare.roofprobe
gives 2 compare bare.roofprobe base
gives 2 compare base near.roofprobe --total ignore
says 'No kernel was compared'
record rump kernel=small
gives 2 compare base rump.roofprobe
says "Kernels with 90.0% of the base's time did not run"
gives 0 compare base rump.roofprobe --max-vanished 100%
record killed flags=0 kernel=large us=9000 launches=5 kernel=small launches=5
gives 2 compare base killed.roofprobe
says 'The new run killed.roofprobe is incomplete'
gives 2 compare killed.roofprobe base
gives 0 compare base killed.roofprobe --allow-incomplete
record faulted flags=17 kernel=large us=9000 kernel=small
gives 2 compare base faulted.roofprobe
says 'a kernel faulted'
cp killed.roofprobe base
against 1 us=1052
says 'Incomplete base runs are left out: 1.'

# Bad usage and bad input.
mkdir empty
head -c 300 rump.roofprobe >cut.roofprobe
while IFS='|' read -r arguments message; do
    read -ra words <<<"$arguments"
    gives 2 compare "${words[@]}"
    says "$message"
done <<'CASES'
base|name the base and the new runs
base missing|cannot read missing
base empty|empty holds no .roofprobe file
base cut.roofprobe|cut.roofprobe
base new --threshold five|'five' is not a percentage
base new --kernel small|is not REGEX=PERCENT
base new --thresholds missing|cannot read missing
base new --format pdf|one of text, markdown, html, junit, json
base new -o rump.roofprobe|is a profile's name
base new -o missing/gate.xml|cannot write missing/gate.xml
base new -o /dev/full|cannot write /dev/full
CASES
