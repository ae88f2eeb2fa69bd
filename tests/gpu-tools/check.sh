#!/bin/bash
# Checks that cuda-gdb, compute-sanitizer and ncu show Rust lines and values. It runs in a GPU bundle.
cd "$(dirname "$0")"
passed=0 failed=0 skipped=0

line() { grep -n "$1" kernels.rs | cut -d: -f1; }

# Runs a command, whose output must hold each line of the first argument.
expect() {
    local output text
    command -v "$2" >/dev/null || { skipped=$((skipped + 1)); return; }
    output=$(timeout 60 "${@:2}" 2>&1)
    while read -r text; do
        grep -qF -- "$text" <<<"$output" && continue
        failed=$((failed + 1))
        printf 'FAILED %s: no `%s` in\n%s\n' "$2" "$text" "$(tail -n 30 <<<"$output" | cut -c 1-200)"
        return
    done <<<"$1"
    passed=$((passed + 1))
}

stop=kernels.rs:$(line 'The breakpoint')
expect "$stop"$'\n$1 = 42\n$2 = 121' cuda-gdb -batch -ex 'set breakpoint pending on' -ex "break $stop" -ex run \
    -ex 'print doubled' -ex 'print point.y' --args ./host debug.cubin inspected
expect "kernels.rs:$(line 'The overrun')" compute-sanitizer ./host release.cubin overruns
expect 'point.x * point.y + doubled' ncu --clock-control none --section SourceCounters --page source \
    --print-source cuda,sass --resolve-source-file kernels.rs ./host release.cubin inspected

echo "$passed passed, $failed failed, $skipped skipped"
((failed == 0))
