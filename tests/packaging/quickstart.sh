#!/usr/bin/env bash
# quickstart refuses bad arguments with the cause, before it installs or builds anything.
set -euo pipefail

# refuses TEXT ARGUMENT...
refuses() {
    if "$SW_SOURCE/quickstart" "${@:2}" >output 2>errors || [ -s output ] || ! grep -q -F -- "$1" errors; then
        echo "quickstart ${*:2}: wanted a refusal with \"$1\""
        cat output errors
        exit 1
    fi
}

"$SW_SOURCE/quickstart" --help | grep 'install PREFIX'
refuses 'name a command'
refuses 'unknown command dmeo' dmeo
refuses 'unknown option --fast' --fast demo
refuses 'takes no operand, but got now' test now
refuses 'install needs one PREFIX' install
refuses 'the prefix is empty' install ''
refuses 'spaces or special characters' install 'my programs'
refuses 'needs a file' demo --starpu-tarball
refuses 'no StarPU tarball absent.tar.gz' --starpu-tarball absent.tar.gz demo
touch file
refuses 'cannot write to' install file/prefix
