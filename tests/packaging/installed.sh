#!/usr/bin/env bash
# Uses an installed tree as its users would, from an empty folder and with no library path.
# Usage: installed.sh BINDIR LIBDIR
# shellcheck disable=SC2046,SC2086,SC2317 # flags are lists of words, and checks are called by name
set -uo pipefail

bindir=${1:?usage: installed.sh BINDIR LIBDIR}
libdir=${2:?usage: installed.sh BINDIR LIBDIR}
top=$(realpath "$(dirname "$0")/../..")
outside=$top/tests/packaging/outside
: "${CC:=cc}" "${CXX:=c++}" "${FC:=gfortran}" "${SW_SANITIZERS:=}"
# shellcheck source=build-aux/sanitizer-settings
. "$top/build-aux/sanitizer-settings"
export PKG_CONFIG_PATH=$libdir/pkgconfig
unset LD_LIBRARY_PATH MAKEFLAGS MAKELEVEL MFLAGS
scratch=$(mktemp -d) || exit
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit

needs() {
    "$@" >/dev/null || exit 77
}

main_job() {
    "$bindir/starweave" replay --json >report 2>errors
    grep '"verified": true' report
    cat errors
    [ ! -s errors ]
}

c_program() {
    $CC -std=c11 $SW_SANITIZERS "$outside/main.c" $(pkg-config --cflags --libs starweave) -o c_program
    ./c_program >output 2>&1
    echo "3 kept" | diff - output
}

# solves_as_in_c PROGRAM [ARGUMENT]...
solves_as_in_c() {
    "$1" 7 2000 "${@:2}" | grep -i "$("$bindir/starweave" cg --no-replay --size 7 | grep -o -E 'checksum \w{16}' || echo none)"
}

cplusplus_program() {
    $CXX -std=c++17 $SW_SANITIZERS "$top/doc/examples/cg.cc" $(pkg-config --cflags --libs starweave) -o cg
    solves_as_in_c ./cg
}

cuda_program() {
    needs command -v nvcc
    [ -z "$SW_SANITIZERS" ] || exit 77
    local packages=(starweave)
    ! pkg-config --exists starweave-mpi || packages+=(starweave-mpi)
    nvcc "$outside/main.c" $(pkg-config --cflags --libs "${packages[@]}") -o cuda_program
    ./cuda_program >output 2>&1
    echo "3 kept" | diff - output
}

fortran_program() {
    needs pkg-config --exists starweave-fortran
    $FC $SW_SANITIZERS "$top/doc/examples/fortran_cg.f90" $(pkg-config --cflags --libs starweave-fortran) -o fortran_cg
    solves_as_in_c ./fortran_cg
    solves_as_in_c ./fortran_cg "$top/doc/examples/cg.kernels"
}

# mpi_build COMPILER SOURCE PACKAGE
mpi_build() {
    needs pkg-config --exists "$3"
    needs command -v "$1"
    "$1" $SW_SANITIZERS "$top/doc/examples/$2" $(pkg-config --cflags --libs "$3") -o ring
    # shellcheck source=tests/lib/mpi/environment.sh
    . "$top/tests/lib/mpi/environment.sh"
    "${MPIEXEC:-mpiexec}" -n 2 ./ring
}

mpi_program() {
    mpi_build mpicc mpi_ring.c starweave-mpi
}

mpi_fortran_program() {
    mpi_build mpif90 fortran_ring.f90 starweave-mpi-fortran
}

cmake_project() {
    needs command -v cmake
    local with=()
    ! pkg-config --exists starweave-fortran || with+=(-DWITH_FORTRAN=ON)
    ! pkg-config --exists starweave-mpi || with+=(-DWITH_MPI=ON)
    CFLAGS=$SW_SANITIZERS CXXFLAGS=$SW_SANITIZERS FFLAGS=$SW_SANITIZERS \
        cmake -S "$outside" -B cmake "-DCMAKE_PREFIX_PATH=${bindir%/*}" "${with[@]}"
    cmake --build cmake
    (cd cmake && ctest --output-on-failure)
}

passed=0 failed=0 skipped=0
for check in main_job c_program cplusplus_program cuda_program fortran_program mpi_program mpi_fortran_program \
    cmake_project; do
    (
        set -e
        $check
    ) >log 2>&1
    case $? in
    0) echo "PASS  installed: $check" && passed=$((passed + 1)) ;;
    77) echo "SKIP  installed: $check" && skipped=$((skipped + 1)) ;;
    *) echo "FAIL  installed: $check" && failed=$((failed + 1)) && cat log ;;
    esac
done
echo "$passed passed, $failed failed, $skipped skipped"
[ $failed -eq 0 ]
