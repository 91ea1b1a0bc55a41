#!/usr/bin/env bash
# Exits, forks and closes plugins with a live runner: on the CPU, on the mock GPU, and on a real one if there is any.
# Usage: process.sh [CASE]...
# shellcheck disable=SC2317 # cases are called by name
set -uo pipefail

# shellcheck source=tests/lib/runner/cases.sh
. "$(dirname "$0")/cases.sh"
# Leaving memory behind is the point.
export ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0 SW_POLICY=threads

use_real_gpu() {
    [[ $("${programs}probe") != *gpus=0 ]] || skip "there is no GPU"
}

exits() {
    local way
    for way in pending thread; do
        expect 200 "${programs}exits" before "$way"
        expect 200 "${programs}exits" after "$way"
    done
    expect SW_ERROR_TASK "${programs}exits" before error
    expect SW_ERROR_STATE "${programs}exits" before callback
    for way in pending callback busy-thread; do
        expect "" "${programs}exits" never "$way"
    done
    local status=0
    "${programs}exits" never failing || status=$?
    [ $status -eq 3 ]
}

exits_on_a_gpu() {
    export SW_POLICY=gpu
    exits
    expect 200 "${programs}exits" before busy-thread
    expect SW_ERROR_STATE "${programs}exits" before stack
    expect SW_ERROR_STATE "${programs}exits" before resident
    expect SW_ERROR_STATE "${programs}exits" before own-acquire
    expect SW_ERROR_STATE "${programs}exits" before other-acquire
}

forks() {
    expect "" "${programs}forks" "$work/$name.json"
}

plugins() {
    local plugin=${programs}.libs/plugin.so way
    [ -f "$plugin" ] || skip "the plugin is only in a build folder"
    expect "7 unloaded" "${programs}plugin_host" "$plugin" fill
    expect "0 kept" "${programs}plugin_host" "$plugin" memory
    for way in kernel callback name; do
        expect "7 kept" "${programs}plugin_host" "$plugin" "$way"
    done
}

case_exits_on_the_cpu() {
    export CUDA_VISIBLE_DEVICES='' HIP_VISIBLE_DEVICES=-1 OCL_ICD_VENDORS=/dev/null
    exits
    expect SW_ERROR_DEADLOCK "${programs}exits" before own-acquire
    expect "" "${programs}exits" never other-acquire
}

case_exits_on_the_mock_gpu() {
    use_mock_gpu
    exits_on_a_gpu
}

case_exits_on_a_real_gpu() {
    use_real_gpu
    exits_on_a_gpu
}

case_forks() {
    SW_POLICY=auto forks
}

case_keeps_the_programs_threads_as_they_were() {
    for what in child private stack signal; do
        expect "" "${programs}own_threads" $what
    done
}

case_forks_on_the_mock_gpu() {
    use_mock_gpu
    SW_POLICY=gpu forks
}

case_plugins() {
    SW_POLICY=auto plugins
}

run_cases "$@"
