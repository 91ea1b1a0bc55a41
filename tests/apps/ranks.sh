#!/usr/bin/env bash
# Under MPI, the simulations give the single process's checksum, and one rank's failure ends them all.
set -euo pipefail

if ! grep -q '^#define SW_WITH_MPI' "$SW_BUILD/config.h" || [ -z "${MPIEXEC:-}" ]; then
    echo "skipped: this build has no MPI, or no mpiexec"
    exit 77
fi
# shellcheck source=tests/lib/mpi/environment.sh
. "$SW_SOURCE/tests/lib/mpi/environment.sh"

# expect_checksum RANKS APP [OPTION]...
expect_checksum() {
    local ranks=$1 alone
    shift
    alone=$(starweave "$@" --json | grep '"checksum"')
    timeout 120 "$MPIEXEC" -n "$ranks" starweave "$@" --json >report
    if [ "$(grep '"checksum"' report)" != "$alone" ] || ! grep -q '"verified": true' report ||
        ! grep -q "\"ranks\": $ranks" report; then
        cat report
        echo "$* on $ranks ranks did not give $alone"
        exit 1
    fi
}

# expect_failure TEXT RANKS APP [OPTION]...
expect_failure() {
    local text=$1 ranks=$2 status=0
    shift 2
    timeout 120 "$MPIEXEC" -n "$ranks" starweave "$@" >output 2>&1 || status=$?
    if [ $status -ne 1 ] || ! grep -q -e "$text" output; then
        cat output
        echo "$* on $ranks ranks gave exit status $status, not 1 with \"$text\""
        exit 1
    fi
}

heat=(heat --width 61 --height 47 --steps 21)
particles=(particles --particles 5000 --grid 24 --steps 21)
for ranks in 2 4; do
    expect_checksum "$ranks" "${heat[@]}"
    expect_checksum "$ranks" "${particles[@]}"
done
# Uneven shares, and then ranks with none.
expect_checksum 2 "${heat[@]}" --columns 3 --rows 3 --no-replay
expect_checksum 2 "${particles[@]}" --batches 5 --no-replay
expect_checksum 4 "${heat[@]}" --columns 1
expect_checksum 4 "${particles[@]}" --batches 3

# Of md's three layers of bins, one rank of two has two, and some ranks of more have none.
for ranks in 1 2 3 4 8; do
    form=()
    [ "$ranks" -ne 3 ] || form=(--no-replay)
    expect_checksum "$ranks" cg --size 11 --exact "${form[@]}"
    expect_checksum "$ranks" hydro --size 27 --steps 21 "${form[@]}"
    expect_checksum "$ranks" md --size 6 --steps 41
done
expect_failure '--size is 2, but 3 ranks' 3 hydro --size 2

# The halos of hydro pass in batches, and the sends of heat apart.
for app in hydro heat; do
    timeout 120 "$MPIEXEC" -n 3 starweave $app --steps 5 --trace $app.json >output
    ! command -v python3 >/dev/null || python3 "$SW_SOURCE/tests/apps/ranks_timeline.py" $app.json 3
done
SW_TRACE=ring-%p.json timeout 120 "$MPIEXEC" -n 2 "$SW_BUILD/doc/examples/mpi_ring" >output
starweave merge --output ring.json ring-*.json
! command -v python3 >/dev/null || python3 "$SW_SOURCE/tests/apps/ranks_timeline.py" ring.json 2

# Only rank 0 looks at the picture.
expect_failure 'cannot write /missing/plate.ppm' 2 "${heat[@]}" --picture /missing/plate.ppm
expect_failure '--sched takes one scheduler' 2 "${heat[@]}" --sched eager,lws
