#!/usr/bin/env bash
# Starts a runner in surroundings that make StarPU abort, print or misjudge the machine.
# Usage: surroundings.sh [CASE]...
# shellcheck disable=SC2317 # cases are called by name
set -uo pipefail

probe=${SW_BUILD:+$SW_BUILD/tests/surroundings/}probe
work=$(mktemp -d) || exit
trap 'rm -rf "$work"' EXIT
unset XDG_CACHE_HOME STARPU_HOME STARPU_PERF_MODEL_DIR OMP_PROC_BIND OMP_PLACES OMP_NUM_THREADS
export HOME=$work/home TMPDIR=$work

# expect PATTERN COMMAND...: it succeeds, and the pattern matches all that it prints.
expect() {
    local pattern=$1 output
    shift
    # shellcheck disable=SC2053 # it is a pattern
    output=$(timeout 120 "$@" 2>&1) && [[ $output == $pattern ]] && return
    echo "$*: wanted \"$pattern\", but got \"$output\""
    return 1
}

models() {
    find "$1" -name '*.seal' -printf '%f %T@\n'
}

case_a_warm_start_measures_nothing() {
    local before
    before=$(models "$HOME")
    [[ $before == *.seal* && $before != *nominal* ]]
    expect "$usual" "$probe"
    [ "$(models "$HOME")" = "$before" ]
    expect "$usual" env STARPU_BUS_CALIBRATE=1 "$probe"
    [ "$(models "$HOME")" != "$before" ]
}

case_missing_home() {
    expect "$usual" env -u HOME "$probe"
    [ -n "$(models "$TMPDIR/starweave-$UID")" ]
}

# Permissions would not stop root.
case_read_only_home() {
    expect "$usual" env HOME=/proc "$probe"
    expect "$usual" env HOME=/dev/null STARPU_PERF_MODEL_DIR=/dev/null/models XDG_CACHE_HOME= "$probe"
}

case_damaged_models() {
    local config=("$HOME"/.starpu/sampling/bus/*.config)
    local model=${config[0]%.config}
    echo nonsense >"$model.config"
    expect "$usual" "$probe"
    truncate -s 20 "$model.bandwidth"
    rm "$model.affinity"
    mkdir "$model.affinity"
    expect "$usual" "$probe"
    [ -f "$model.affinity" ]
}

# The lock is held at first, so all of them find no model.
case_several_at_once() {
    local lock=("$HOME"/.starpu/sampling/bus/*.lock) children=() child
    export STARPU_PERF_MODEL_DIR=$work/several
    mkdir -p "$STARPU_PERF_MODEL_DIR/bus"
    exec 9>"$STARPU_PERF_MODEL_DIR/bus/${lock[0]##*/}"
    flock 9
    for child in 1 2 3 4; do
        expect "$usual" "$probe" 9>&- &
        children+=($!)
    done
    sleep 0.5
    local early
    early=$(find "$STARPU_PERF_MODEL_DIR" -type f ! -name '*.lock')
    flock -u 9
    for child in "${children[@]}"; do wait "$child"; done
    [ -z "$early" ]
    [[ $(models "$STARPU_PERF_MODEL_DIR") != *nominal* ]]
}

# A copy of the library has no starweave-calibrate beside it, so this needs one that is not installed either.
case_no_calibration_program() {
    local library
    library=$(ldd "$(command -v "$probe")" | awk '$1 ~ /^libstarweave\./ { print $3 }')
    mkdir -p "$work/moved/lib"
    cp -L "$library" "$work/moved/lib"
    expect "$usual" env "LD_LIBRARY_PATH=$work/moved/lib:${LD_LIBRARY_PATH:-}" "HOME=$work/moved" "$probe"
    # StarPU would have measured, and overwritten the model, had it not accepted it.
    local nominal=("$work"/moved/.starpu/sampling/bus/*-nominal.bandwidth)
    [ ! -f "${nominal[0]}" ] || [ "$(sort -u "${nominal[0]}" | wc -l)" -eq 1 ]
}

case_openmp_variables() {
    expect "$usual" env OMP_PROC_BIND=true OMP_NUM_THREADS=1 "$probe"
    expect "$usual" env OMP_PROC_BIND=spread OMP_PLACES=cores OMP_NUM_THREADS=64 OMP_DYNAMIC=true "$probe"
    expect "$usual" env OMP_THREAD_LIMIT=1 "$probe"
}

case_inside_openmp() {
    expect "$usual" "$probe" openmp
    expect "$usual" env OMP_PROC_BIND=close "$probe" openmp
}

case_one_core() {
    local last
    last=$(taskset -c -p $$)
    expect "cores=1 threads=1 processors=1 ${usual##* }" taskset -c "${last##*[ ,-]}" "$probe"
}

case_hidden_gpu() {
    export CUDA_VISIBLE_DEVICES=
    expect "cores=* gpus=0" "$probe"
    [[ $(SW_POLICY=cuda "$probe" 2>&1) == "sw_runner_create: policy cuda needs a GPU, but "* ]]
}

usual=$("$probe" 2>&1)
if [[ ! $usual =~ ^cores=[0-9a-z=\ ]+$ ]]; then
    echo "the first run printed: $usual"
    exit 1
fi
# Teams end when they are idle.
usual="${usual%% processors=*} processors=* ${usual##* }"
passed=0 failed=0
names=("$@")
[ $# -gt 0 ] || mapfile -t names < <(compgen -A function case_)
for name in "${names[@]}"; do
    (
        set -eE
        trap 'echo "$name: line $LINENO failed"' ERR
        "case_${name#case_}"
    )
    # shellcheck disable=SC2181 # as a condition, the case would run without -e
    if [ $? -eq 0 ]; then passed=$((passed + 1)); else failed=$((failed + 1)); fi
done
echo "$passed passed, $failed failed, 0 skipped"
[ $failed -eq 0 ]
