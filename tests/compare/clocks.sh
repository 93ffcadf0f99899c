#!/bin/bash
# A lower clock is no regression, and no clock lets a real one pass.
recorded=$(realpath "$(dirname "$0")/../recorded/power_limit")
# shellcheck source=tests/compare/common.sh
source "$(dirname "$0")/common.sh"

# In 1,000 us at 2 GHz, these reach 90% of the FP32 roof, 95% of DRAM's, and next to none of either.
arithmetic=(kernel=a flop=6.1e10 bytes=1e6)
streaming=(kernel=a flop=1e6 bytes=3.04e9)
waiting=(kernel=a flop=1e6 bytes=1e6)
slow=clock=1.6e9

# base KEY=VALUE...
base() { for run in 1 2 3; do record "base/$run" "start=$run" "id=$run" "$@"; done; }

# is RESULT KEY=VALUE...: of the kernel "a" in a new run.
is() {
    local -A statuses=([same]=0 [faster]=0 [slower]=1 [unclear]=2)
    record new "${@:2}"
    gives "${statuses[$1]}" compare base new.roofprobe --format json
    holds ".kernels[] | select(.title == \"a\") | .result == \"$1\""
}

base "${arithmetic[@]}"
is same "${arithmetic[@]}" $slow us=1250
holds '.total | .result == "same" and (.change | fabs) < 0.001 and .new.time_ns == 25e6'
says 'judged at equal clocks; +25.0% as measured, with a lower clock (2.00 GHz to 1.60 GHz)'
says 'only because of a lower clock'
is slower "${arithmetic[@]}" $slow us=1312.5
holds '(.kernels[0].change - 0.05 | fabs) < 0.001'
is faster "${arithmetic[@]}" $slow us=1100

# Launches slower than their sample may have met a lower clock, or be slower.
is unclear "${arithmetic[@]}" us=1100 sampled_us=1002
says 'at equal clocks it is between +0.2% and +10.0%'
says lock-gpu-clocks
is slower "${arithmetic[@]}" us=1155 sampled_us=1052

# Without counters there is no clock.
is slower "${arithmetic[@]}" us=1250 reason=1

# Base runs from both sides of a step are not noise, and a higher clock hides nothing.
record base/2 start=2 id=2 "${arithmetic[@]}" $slow us=1250
is slower "${arithmetic[@]}" us=1050
base "${arithmetic[@]}" $slow us=1250
is same "${arithmetic[@]}"
is slower "${arithmetic[@]}" us=1050

# The SM clock explains only the part of the time that DRAM does not need.
base "${streaming[@]}"
is same "${streaming[@]}" $slow
is slower "${streaming[@]}" $slow us=1060
is slower "${streaming[@]}" $slow us=1250
is same "${streaming[@]}" dram_clock=2e9 us=1240
is slower "${streaming[@]}" dram_clock=2e9 us=1320

# Far from every roof, anything from none to all of the time may follow the clock.
base "${waiting[@]}"
is same "${waiting[@]}" $slow
is unclear "${waiting[@]}" $slow us=1100
is slower "${waiting[@]}" $slow us=1350
base "${waiting[@]}" $slow
is unclear "${waiting[@]}"
is slower "${waiting[@]}" $slow us=1050

# At 55% of its roof, a kernel may gain cycles from a lower clock, and lose as many to the build.
base "${arithmetic[@]}" flop=3.7e10
is same "${arithmetic[@]}" flop=3.7e10 clock=1.9e9 us=1052
is unclear "${arithmetic[@]}" flop=3.7e10 $slow us=1250

# A kernel with no sample has its neighbours' clock.
base "${arithmetic[@]/=a/=b}" kernel=a reason=18
is unclear "${arithmetic[@]/=a/=b}" $slow us=1250 kernel=a reason=18 us=1250
is slower "${arithmetic[@]/=a/=b}" kernel=a reason=18 us=1250

# The clocks of two models of GPU are not matched.
base "${arithmetic[@]}"
is slower gpu=Other "${arithmetic[@]}" $slow us=1250

# History: the clock falls on night 3, and the build gets slower on night 6.
for night in {0..8}; do
    us=$((night < 3 ? 1000 : night < 6 ? 1250 : 1320))
    clock=clock=$((night < 3 ? 2000 : 1600))e6
    record "nights/$night" "label=c$night" "start=$((night + 1))e5" \
        "${arithmetic[@]}" "$clock" "us=$us" "${waiting[@]/=a/=b}" "$clock" "us=$((night < 3 ? 100 : 110))"
done
gives 0 history nights --format json
holds '[.kernels[] | [.title, (.changes[] | .run, .result, .persistence)]]
    == [["a", "c6", "slower", "lasting"], ["b", "c3", "unclear", "lasting"]]'
holds '[.total.changes[] | .run, .result] == ["c6", "slower"]'

# Real runs on an H200, without their cubins. In the second and third, the power limit slowed a BF16
# product after its sample; in the third, fma_self also does 5% more work.
gives 2 compare "$recorded"/{base,throttled}.roofprobe --format json
holds '[.kernels[].result] == ["unclear", "same", "same", "same"]'
says 'at equal clocks it is between 0.0% and +6.5%'
gives 1 compare "$recorded"/{base,slower}.roofprobe --format json
holds '[.kernels[] | select(.result == "slower") | .title] == ["fma_self"]'
