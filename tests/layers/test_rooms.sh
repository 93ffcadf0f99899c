#!/usr/bin/env bash
# rooms.sh passes a small tree that keeps its line, and names each way of breaking it.
set -euo pipefail

rooms=$(realpath "$(dirname "$0")/rooms.sh")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

mkdir -p house/{low/deep,left,right,high}
printf '#include "house/%s/a.h"\n' low left right high >house/high/a.c
printf '#include "house/%s/a.h"\n' low left >house/left/a.c
"$rooms" house low left,right high

# refused COMPLAINT ROOM...
refused() {
    local said
    if said=$("$rooms" house "${@:2}") || [[ $said != "$1" ]]; then
        printf 'Expected a failure with:\n%s\nbut got:\n%s\n' "$1" "$said"
        exit 1
    fi
}

# planted FILE TEXT COMPLAINT
planted() {
    echo "$2" >"house/$1"
    refused "house/$1$3" low left,right high
    rm "house/$1"
}

planted low/b.c '#include "house/high/a.h"' ':1: low must not include from high'
planted low/deep/b.h ' # include <house/left/a.h>' ':1: low must not include from left'
planted low/b.c '#include "../high/a.h"' ':1: low must not include from high'
planted right/b.c '#include "house/left/a.h"' ':1: right must not include from left'
planted b.c '' ': lies in no listed room'
refused 'house/attic: listed as a room, but there is no such folder' low left,right high attic
