#!/usr/bin/env bash
# rooms.sh FOLDER ROOM...: the rooms are FOLDER's subfolders, the lowest first. A file may include
# from its own room and from lower ones. Rooms joined by a comma are level: neither uses the other.
set -euo pipefail
cd "$1"

top=${PWD##*/}
declare -A level_of
status=0

complain() {
    echo "$top/$1"
    status=1
}

level=0
for rooms in "${@:2}"; do
    level=$((level + 1))
    for room in ${rooms//,/ }; do
        level_of[$room]=$level
        [[ -d $room ]] || complain "$room: listed as a room, but there is no such folder"
    done
done

while read -r file; do
    [[ ${level_of[${file%%/*}]-} ]] || complain "$file: lies in no listed room"
done < <(find . -name '*.[ch]' -printf '%P\n')

# An include names its room from the top, as "report/model/run.h", or climbs there by "../".
crossing="^\s*#\s*include\s*[\"<]((\.\./)*$top/|(\.\./)+)([^/\">]+)"
while IFS=: read -r file line text; do
    [[ $text =~ $crossing ]]
    from=${file%%/*} to=${BASH_REMATCH[4]}
    [[ $from == "$to" ]] || ((${level_of[$to]-$level} < ${level_of[$from]-0})) ||
        complain "$file:$line: $from must not include from $to"
done < <(grep -rnHE --include='*.[ch]' "$crossing" -- *)

exit "$status"
