#!/bin/bash
# Runs a GPU bundle: every part that it holds, or `run PART [ARGUMENTS]`. Files go to $OUT, if that is set.
set -u
cd "$(dirname "$0")"
OUT=${OUT:-$PWD}
WORK=$(mktemp -d)
LOG=$WORK/log
trap 'rm -rf "$WORK"' EXIT

gpu_arch() {
    echo "sm_$(nvidia-smi --id=0 --query-gpu=compute_cap --format=csv,noheader | tr -d .)"
}

# Puts a cubin beside each file of PTX. ptxas uses all cores, where the driver would use one.
assemble() {
    printf '%s\0' "$@" | sed -z 's/\.ptx$//' | xargs -0 -P "$(nproc)" -I {} ptxas -arch "$(gpu_arch)" {}.ptx -o {}.cubin
}

# Every folder of PTX beside `cuda` and `rust` is one more column.
part_bench() {
    local others=() all=$WORK/bench dir
    cp -r bench "$all" || return
    if command -v ptxas >/dev/null; then
        assemble "$all"/*/*.ptx || return
    fi
    for dir in "$all"/*/; do
        [[ $dir == "$all/cuda/" || $dir == "$all/rust/" ]] || others+=("$dir")
    done
    bench/nvvm-bench --chart="$OUT/ratios.svg" "$@" "$all/cuda" "$all/rust" --plain="$all/rust" "${others[@]}"
}

# The tests, and then each timing beside CUB. Arguments are the exponents of the lengths.
part_algorithms() {
    local dir=$PWD/algorithms status=0 problem
    local -x NVVM_DEVICE=gpu
    timeout 120 "$dir/suite" --quiet || status=1
    timeout 120 "$dir/huge" || status=1
    timeout 400 "$dir/algorithms-bench" "$dir/algorithms-bench.cub" "$@" || status=1
    for problem in "2048 2000" "256 2048"; do
        (cd "$OUT" && timeout 60 "$dir/particles" $problem "$dir/particles.cub") || status=1
    done
    return $status
}

# The machine's `python3` has PyTorch, Triton, JAX and pytest.
part_python() {
    local status=0
    local -x PYTHONPATH=$PWD/python/site:$PWD/python/examples XLA_PYTHON_CLIENT_PREALLOCATE=false
    [[ ${1:-} == bench ]] || python3 -m pytest -q python/tests --ignore=python/tests/test_{building,streams}.py || status=1
    [[ ${1:-} == tests ]] || python3 python/benches/compare.py || status=1
    return $status
}

part_tests() {
    NVVM_DEVICE=gpu tests/run-tests tests "$@"
}

# Each example runs as it is, then under compute-sanitizer. An argument selects by name.
part_examples() {
    local passed=0 failed=0 skipped=0 program tool
    for program in "$PWD"/examples/*"${1:-}"*; do
        for tool in "" memcheck; do
            if [[ $tool ]] && ! command -v compute-sanitizer >/dev/null; then
                skipped=$((skipped + 1))
            elif (cd "$OUT" && NVVM_DEVICE=gpu timeout 120 ${tool:+compute-sanitizer --tool $tool --error-exitcode 1} \
                "$program" >"$LOG" 2>&1); then
                passed=$((passed + 1))
                [[ $tool ]] || sed "s/^/${program##*/}: /" "$LOG"
            else
                failed=$((failed + 1))
                echo "FAILED ${program##*/} $tool" && tail -n 15 "$LOG"
            fi
        done
    done
    echo "$passed passed, $failed failed, $skipped skipped"
    ((failed == 0))
}

part_tools() {
    tools/check.sh
}

part_conformance() {
    local modules=$WORK/conformance arch=()
    mkdir "$modules" && tar -xf conformance/modules.tar.xz -C "$modules" || return
    if command -v ptxas >/dev/null; then
        arch=(--ptxas "$(gpu_arch)")
    fi
    conformance/nvvm-conformance "$modules" "${arch[@]}" "$@" >"$OUT/conformance.txt"
    local status=$?
    tail -n 40 "$OUT/conformance.txt" | cut -c 1-200
    return $status
}

part_fuzz() {
    mkdir "$WORK/fuzz" && tar -xf fuzz/batches.tar.xz -C "$WORK/fuzz" || return
    if ! command -v ptxas >/dev/null; then
        fuzz/nvvm-fuzz "$WORK"/fuzz/*.ptx
        return
    fi
    assemble "$WORK"/fuzz/*.ptx
    local assembled=$?
    fuzz/nvvm-fuzz "$WORK"/fuzz/*.cubin && ((assembled == 0))
}

if (($# > 0)); then
    [[ -d $1 ]] || { echo "this bundle has no part \`$1\`; it has:" */ >&2; exit 2; }
    "part_$1" "${@:2}"
    exit
fi
status=0
for part in tests examples tools fuzz conformance bench algorithms python; do
    [[ -d $part ]] || continue
    echo "== $part"
    "part_$part" || status=1
done
exit $status
