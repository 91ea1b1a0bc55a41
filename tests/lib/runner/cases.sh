# shellcheck shell=bash
# shellcheck disable=SC2034 # for the scripts that read this
# What the scripts of this folder share. Each has functions named case_*, and ends with run_cases.
programs=${SW_BUILD:+$SW_BUILD/tests/lib/runner/}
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

skip() {
    echo "$name: skipped: $1"
    exit 77
}

# Preloads one of the build's libraries for the rest of the case.
preload() {
    [ -f "${SW_BUILD:-}/tests/$1" ] || skip "this build has no $1"
    export LD_PRELOAD=${LD_PRELOAD:+$LD_PRELOAD:}$SW_BUILD/tests/$1
    export ASAN_OPTIONS=${ASAN_OPTIONS:-}:verify_asan_link_order=0
}

use_mock_gpu() {
    [[ ${SW_SANITIZERS:-} != *thread* ]] || skip "ThreadSanitizer cannot follow StarPU's transfers"
    preload mock_gpu/.libs/libcuda.so.1
    export STARPU_PERF_MODEL_DIR=$work/mock
}

# run_cases [CASE]...
run_cases() {
    local passed=0 failed=0 skipped=0 names=("$@") name
    [ $# -gt 0 ] || mapfile -t names < <(compgen -A function case_)
    for name in "${names[@]}"; do
        (
            set -eE
            trap 'echo "$name: line $LINENO failed"' ERR
            "case_${name#case_}"
        )
        case $? in
            0) passed=$((passed + 1)) ;;
            77) skipped=$((skipped + 1)) ;;
            *) failed=$((failed + 1)) ;;
        esac
    done
    echo "$passed passed, $failed failed, $skipped skipped"
    [ $failed -eq 0 ]
}
