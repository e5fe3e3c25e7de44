#!/usr/bin/env bash
# compare.sh SET CARD [JOB]: predicted against measured microseconds.
#   SET    tuning or held_out
#   CARD   h100 or h200, whose times are in times/; or the file of this machine's GPU, which is timed now
set -eu

here=$(cd -P -- "$(dirname -- "$0")" && pwd)
kernels=$here/${1:?which set?}.cu card=${2:?which card?}
measured=$here/times/$1.$card.txt
if [[ ! -f $measured ]]; then
    scratch=$(mktemp -d)
    trap 'rm -r "$scratch"' EXIT
    measured=$scratch/times
    nvcc -O3 -arch=native "$kernels" -o "$scratch/program"
    "$scratch/program" >"$measured"
fi
"$here/../../cudalab" run "$kernels" --predict "$card" --timeout 3000 -- 1 "${@:3}" |
    awk -f "$here/score.awk" "$measured" -
