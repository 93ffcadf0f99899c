#!/bin/bash
# The nightly script, around a job that writes the profile which the recorder would.
# shellcheck source=tests/compare/common.sh
source "$(dirname "$0")/common.sh"

install_tree "$3"
nightly=$4
cat >job <<JOB
#!/bin/bash
mkdir -p "\$ROOFPROBE_OUTPUT"
"$write_run" "\$ROOFPROBE_OUTPUT/job.roofprobe" "label=\$ROOFPROBE_LABEL" "start=\$(date +%s.%N)" "\$@"
JOB
chmod +x job

night() { ends_with "$1" "$nightly" --store 'the store' --repeats 2 "${@:2}"; }

night 2 --label first -- ./job kernel=a
says 'no base to compare with'
night 2 --label untimed --accept -- ./job kernel=a us=0
says 'cannot serve as the base'
night 0 --label second --accept -- ./job kernel=a
night 0 --label third -- ./job kernel=a us=1020
says 'No regression. Base: 2 runs labelled second'

# The base stays, so small steps add up.
night 1 --label fourth -- ./job kernel=a us=1040
for report in gate.md gate.html gate.xml history.html report.html; do
    grep -q 'fourth\|slower' "the store/reports/$report" || complain "$report is not this night's"
done
echo 'threshold = 5%' >limits
night 0 --label fifth --thresholds limits -- ./job kernel=a us=1040
night 0 --label sixth --accept -- ./job kernel=a us=1200
night 0 --label seventh -- ./job kernel=a us=1200

# A job that fails leaves no verdict, no old report and no night.
night 2 -- false
says 'the command ended with status 1'
[[ ! -e 'the store/reports/gate.xml' ]] || complain 'the last report is still there'
night 2 -- true
says 'left no profile'
gives 0 history 'the store' --format json
holds '[.nights[].runs | length] == [range(8) | 2]'

# What would waste the runs is refused before them, and leaves no old report either.
night 0 -- ./job kernel=a us=1200
echo 'treshold = 5%' >misspelt
night 2 --thresholds misspelt -- ./job kernel=a
says "misspelt, line 1: unknown key 'treshold'"
omits 'run 1 of 2'
[[ ! -e 'the store/reports/gate.xml' ]] || complain 'the last report is still there'
night 2 --thresholds <(cat limits) -- ./job kernel=a
says 'Give --thresholds a file'

# A copy that followed links has a folder for its base.
cp -rL 'the store' copy
night 0 --store copy -- ./job kernel=a us=1200
night 2 --store copy --accept -- ./job kernel=a
says 'base is a folder, where --accept must put a link'
omits 'run 1 of 2'

# A killed script takes its job along. The job's child lives on, and writes during the next night.
mkfifo started resume written
cat >parent <<'JOB'
#!/bin/bash
trap 'touch terminated; exit' TERM
(timeout 20 cat resume && ./job kernel=orphan && mv "$ROOFPROBE_OUTPUT"/{job,orphan}.roofprobe
    echo >written) &
echo >started
wait
JOB
chmod +x parent
"$nightly" --store 'the store' -- ./parent >/dev/null 2>&1 &
timeout 20 cat started
kill -KILL $!
wait $! || true
night 0 --repeats 1 -- timeout 20 bash -c 'echo >resume; cat written; ./job kernel=a us=1200'
omits orphan
[[ -n $(find 'the store/unfinished' -name orphan.roofprobe) ]] || complain 'the orphan wrote nothing'
[[ -e terminated ]] || complain 'the job outlived the script'

ends_with 2 flock 'the store/.lock' "$nightly" --store 'the store' -- ./job kernel=a
says 'another nightly is using'
night 2 --repeats 0 -- true
night 2 --label
night 2
