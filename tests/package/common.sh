# What the tests in this folder share. Each runs in a new, empty folder.
# shellcheck shell=bash
set -euo pipefail
export LC_ALL=C

source_tree=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
export source_tree
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# need PROGRAM PACKAGE
need() {
    command -v "$1" >/dev/null || { echo "$1 is missing; install $2" && exit 77; }
}

quietly() {
    "$@" >"$work/log" 2>&1 || { cat "$work/log" >&2 && fail "$*"; }
}

# expect_text TEXT REGEX
expect_text() {
    grep -Eq -- "$2" <<<"$1" || fail "nothing matches '$2' in:"$'\n'"$1"
}

# The command table and the option tables are read from the sources, because the man pages and the
# completion come from --help, and are to be checked against something else.
commands_in_source() {
    sed -n 's/^const struct command \([a-z]*\)_command = .*/\1/p' "$source_tree"/report/cli/*.c
}

# options_in_source COMMAND
options_in_source() {
    local files=("$source_tree/report/cli/$1"*.c)
    [[ $1 != kernels ]] || files=("$source_tree/kernels/cli/options.c")
    [[ $1 != compare && $1 != history ]] || files+=("$source_tree/report/cli/gate_options.c")
    ! grep -q VIEW_OPTIONS "${files[@]}" || files+=("$source_tree/report/cli/view.h")
    sed -En -e 's/.*\{"(--[a-z-]+)", "ROOFPROBE_.*/\1/p' "${files[@]}"
    # "report --quiet" is for the recorder, and history shares a table but not this row with compare.
    grep -ohE '"[a-z0-9-]+", [a-z]+_argument' "${files[@]}" |
        sed "s/\"/$1 --/; s/\".*//; /^report --quiet/d; /^history --max-vanished/d; s/.* //" || true
}

# expect_profile_of_app ROOFPROBE: what app.c does, in roofprobe-out.
expect_profile_of_app() {
    "$1" report roofprobe-out --format json >report.json
    jq --exit-status '.kernels | length == 1 and .[0].launches == 5 and .[0].flop.fp32 == 1048576' \
        report.json >/dev/null || fail "wrong report: $(<report.json)"
}
