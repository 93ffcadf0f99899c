#!/bin/bash
# Which profiles make one run: repeats are runs; ranks, workers and a script's steps are not.
# shellcheck source=tests/compare/common.sh
source "$(dirname "$0")/common.sh"

# sorts FOLDER PROCESSES [OPTION...]: the processes of each run, as a JSON array.
sorts() {
    gives 0 compare "$1" "$1" --format json "${@:3}"
    holds "[.base_runs[].processes] == $2"
}

for run in 1 2 3; do
    record "repeats/$run" "start=${run}0" kernel=a
    record "seeds/$run" "start=${run}0" "command=./app --seed $run" kernel=a
    record "script/$run-a" "start=${run}0" command=./a kernel=a
    record "script/$run-b" "start=${run}5" command=./b kernel=b
    record "workers/$run" "start=$run" wall=10 kernel=a
    record "nested/$run/only" start=1 wall=10 kernel=a
    for rank in 0 1; do
        record "ranks/$run-$rank" "start=$run$((2 * rank))" "rank=$rank" job=none kernel=a
        record "hosts/node$rank/$run" "start=${run}0" "rank=$rank" "job=$run" kernel=a
    done
done
sorts repeats '[1, 1, 1]'
sorts repeats '[3]' --run-per-folder
sorts seeds '[1, 1, 1]'
sorts script '[2, 2, 2]'
sorts workers '[3]'
sorts nested '[1, 1, 1]'
sorts ranks '[2, 2, 2]'
sorts hosts '[2, 2, 2]'

# A run id overrules every guess: a job may start one program twice, and two jobs may overlap.
for step in 1 2; do
    record "identified/a$step" id=a "start=${step}0" kernel=a
    record "identified/node$step/b" id=b start=100 wall=50 kernel=a
done
record identified/c id=c start=110 command=./c kernel=c
record identified/without start=115 kernel=a
sorts identified '[2, 2, 1, 1]'
sorts identified '[4, 1, 1]' --run-per-folder

# A link does not make a run count twice, nor does a loop of links hang.
ln -s 3 nested/latest
ln -s .. nested/3/up
sorts nested '[1, 1, 1]'

# The ranks' times add up, and a lost rank is not a gain.
record job/0 rank=0 kernel=a
gives 2 compare ranks job
says 'A new run has 1 profile and a base run has 2'
record job/1 rank=1 kernel=a us=1200
gives 1 compare ranks job --format json
holds '.total | .base.time_ns == 40e6 and .new.time_ns == 44e6'

# Runs of NEW that lie inside BASE do not vouch for themselves.
record nested/today/run start=50 kernel=a us=1100
gives 1 compare nested nested/today
says 'Base: 3 runs'

# Two builds or two GPUs on one side are not noise, behind which twice the work would pass.
record mixed/1 start=10 label=old kernel=a
record mixed/2 start=20 label=young kernel=a us=2000
record doubled start=30 kernel=a us=2000
gives 2 compare mixed doubled.roofprobe
says "The base runs are not repeats of one another: they are labelled 'old' and 'young'"
record mixed/3 start=30 label=old kernel=a
gives 2 compare repeats mixed
says 'The new runs are not repeats'
record mixed/2 start=20 kernel=a us=2000
gives 2 compare repeats mixed
says "labelled 'old' and ''"
record mixed/2 start=20 label=old gpu=Slower kernel=a us=2000
gives 2 compare mixed doubled.roofprobe
says 'not repeats of one another: the GPU differs'
record mixed/2 start=20 label=old kernel=a us=2000
gives 2 compare mixed doubled.roofprobe
says 'the runs scatter too much'
