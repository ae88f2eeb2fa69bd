#!/bin/bash
# Runs a GPU bundle: every part that it holds, or `run PART [ARGUMENTS]`. Files go to $OUT, if that is set.
set -u
cd "$(dirname "$0")"
OUT=${OUT:-$PWD}

# Every folder of PTX beside `cuda` and `rust` is one more column.
part_bench() {
    local others=()
    for dir in bench/*/; do
        [[ $dir == bench/cuda/ || $dir == bench/rust/ ]] || others+=("$dir")
    done
    bench/nvvm-bench --chart="$OUT/ratios.svg" "$@" bench/cuda bench/rust "${others[@]}"
}

part_tests() {
    NVVM_DEVICE=gpu tests/run-tests tests "$@"
}

if (($# > 0)); then
    [[ -d $1 ]] || { echo "this bundle has no part \`$1\`; it has:" */ >&2; exit 2; }
    "part_$1" "${@:2}"
    exit
fi
status=0
for part in tests examples conformance bench; do
    [[ -d $part ]] || continue
    echo "== $part"
    "part_$part" || status=1
done
exit $status
