#!/usr/bin/env bash
# completion.sh BUILD: what Tab offers in bash.
source "$(dirname "$0")/common.sh"
source "$source_tree/docs/man/completion.bash"

PATH=$1/bin:$PATH

# offers WORD...: for a command line whose last word is being typed.
offers() {
    local function
    function=$(complete -p "$1" | sed 's/.*-F \([^ ]*\).*/\1/')
    COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
    set +eu +o pipefail
    "$function" "$1"
    printf '%s\n' "${COMPREPLY[@]}" | sort -u
}

# expect_offers "WORD..." LINE...: these and no others.
expect_offers() {
    local offered wanted
    offered=$(offers "${@:2}" | xargs printf '%s ')
    wanted=$(tr ' ' '\n' <<<"$1" | sort -u | xargs printf '%s ')
    [[ $offered == "$wanted" ]] || fail "'${*:2}' offers '$offered', not '$wanted'"
}

# Each offered value is accepted, which shows in that the complaint is not about it.
check_values() {
    local value complaint
    complaint=$(roofprobe "$1" "$2" nonsense 2>&1) || true
    [[ $complaint == *"'nonsense'"* ]] || fail "$1 $2 nonsense: $complaint"
    for value in $(offers roofprobe "$1" "$2" ''); do
        complaint=$(roofprobe "$1" "$2" "$value" 2>&1) || true
        [[ $complaint != *"'$value'"* ]] || fail "$1 $2 offers $value: $complaint"
    done
}

expect_offers "$(commands_in_source) --help --version" roofprobe ''
expect_offers 'report run' roofprobe r
for command in $(commands_in_source); do
    options=$(options_in_source "$command")
    expect_offers "$options --help" roofprobe "$command" --
    for option in $options; do
        if [[ $option == --format ]]; then
            expect_text "$(offers roofprobe "$command" "$option" '')" '^text$'
        fi
        # --run also takes any id, so no value is nonsense to it.
        if [[ $command != run && $option != --run && $(offers roofprobe "$command" "$option" '') ]]; then
            check_values "$command" "$option"
        fi
    done
done
check_values run --mode

complaint=$(roofprobe report --format nonsense 2>&1) || true
expect_offers "$(sed 's/.*one of //; s/;.*//; s/,\| or / /g' <<<"$complaint")" \
    roofprobe report --format ''
expect_offers 'time' roofprobe run --mode t
expect_offers 'detail' roofprobe run --mode = d
expect_offers 'theoretical measured' roofprobe report --roof =
expect_offers 'last all' roofprobe explain --run ''
expect_offers '' roofprobe report --output ''

# What follows the profiled program's name is its own.
expect_text "$(offers roofprobe run --mode time -- roofp)" '^roofprobe$'
expect_text "$(offers roofprobe run --quiet roofp)" '^roofprobe$'
expect_offers '' roofprobe run -o out ./app --mo

if [[ -x $1/bin/roofprobe-kernels ]]; then
    expect_offers "$(options_in_source kernels)" roofprobe-kernels --
    expect_offers 'vector-add' roofprobe-kernels --size 10 vector-a
    expect_offers '' roofprobe-kernels --size ''
fi
