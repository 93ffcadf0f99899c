#!/bin/bash
# History names the night on which a kernel changed, and no other.
# shellcheck source=tests/compare/common.sh
source "$(dirname "$0")/common.sh"

day=86400
jitter=(0 4 -3 2 -5 1 3 -2 5 0 -4 2)

# The files' names do not give the order; the start times do.
for night in {0..11}; do
    us=$((1000 + jitter[night]))
    step=(kernel=step "us=$us") late=()
    ((night < 5)) || step=(kernel=step "us=$((us + 100))" flop=1.1e9)
    ((night < 8)) || late=(kernel=late us=600)
    record "nights/$((99 - night))" "label=c$night" "start=$(((night + 1) * day))" \
        "driver=$((night < 5 ? 13000 : 13010))" kernel=flat "us=$((40 * us))" "${step[@]}" \
        kernel=spike "us=$((night == 3 ? 1300 : night < 9 ? us : 1050))" \
        kernel=creep "us=$((1000 + 4 * night))" \
        kernel=close "us=$((night < 4 ? 1000 : night == 4 ? 1028 : 1045))" \
        kernel=today "us=$((night == 11 ? 800 : us))" "${late[@]}"
done

changes() {
    holds "[.kernels[] | select(.title == \"$1\") | .changes[] | [.run, .result, .persistence]] == $2"
}

gives 0 history nights --format json
holds '[.nights[].name] == [range(12) | "c\(.)"]'
changes flat '[]'
changes step '[["c5", "slower", "lasting"]]'
changes spike '[["c3", "slower", "once"], ["c9", "slower", "lasting"]]'
changes close '[["c4", "slower", "lasting"]]'
changes late '[["c8", "new", "lasting"]]'
changes today '[["c11", "faster", "latest"]]'
holds '.kernels[] | select(.title == "late") | .time_ns[7:9] == [null, 12e6]'

gives 0 history nights
says 'c5 1970-01-07 00:00 slower +10.1% step'
says 'more FLOP (1.00 G to 1.10 G a launch); the driver differs'
says 'At c5, the driver differs'
gives 0 history nights --threshold 2% --kernel step=20% --kernel spike=ignore --format json
changes step '[]'
holds '[.kernels[] | select(.title == "creep") | .changes[0].persistence] == ["gradual"]'
holds 'all(.kernels[]; .title != "spike")'

# Repeats are one night; the same commit a day later is another. Broken nights are no change.
for run in 1 2 3; do
    record "weekend/friday$run" label=same "start=$((day + 10 * run))" kernel=a
    record "weekend/saturday$run" label=same "start=$((2 * day + 10 * run))" kernel=a
done
record weekend/killed label=killed flags=0 "start=$((3 * day))" kernel=a launches=2
record weekend/untimed label=untimed timing_reason=5 "start=$((4 * day))" kernel=a us=0
record weekend/unlabelled "start=$((5 * day))" kernel=a
gives 0 history weekend --format json
holds '[.nights[].runs | length] == [3, 3, 1, 1] and .incomplete_runs == 1'
holds '.nights[3].name == "weekend/unlabelled.roofprobe"'
holds '.total | .time_ns == [20e6, 20e6, null, 20e6] and .changes == []'
changes a '[]'
gives 0 history weekend/untimed.roofprobe -o untimed.html
says 'no kernel has a time'

# An unreadable profile costs its own run, whose other rank would look like a gain, and no more.
for night in 1 2 3; do
    for rank in 0 1; do
        record "damaged/$night/$rank" "id=$night" "label=c$night" "start=$((night * day))" kernel=a
    done
done
truncate --size 300 damaged/2/1.roofprobe
for option in --run-per-folder --allow-incomplete; do
    gives 0 history damaged "$option" --format json
    holds '[.nights[].name] == ["c1", "c3"] and .total.changes == [] and (.unreadable | length) == 1'
done
gives 0 history damaged
says 'A run is left out: damaged/2/1.roofprobe'
gives 2 history damaged/2 --run-per-folder
says damaged/2/1.roofprobe
gives 2 compare damaged/1 damaged/2
says damaged/2/1.roofprobe

gives 2 history weekend/killed.roofprobe
says --allow-incomplete
gives 2 history
gives 2 history missing
