#!/usr/bin/env bash
# configure sees through an mpicc that prints its flags as Intel's does, and an nvcc that is a wrapper script.
set -euo pipefail

setting() {
    sed -n "s/^$1 = *//p" "${2:-$SW_BUILD/Makefile}"
}

if [[ $SW_LIBRARIES != *mpi* || -z $(setting MPICC) || -e $SW_SOURCE/config.status ]]; then
    echo "this needs a build with mpicc, outside the source tree"
    exit 77
fi

flags=$(setting MPI_PUBLIC_CFLAGS | sed -E 's/-I([^ ]+)/-I"\1"/g')
flags+=" $(setting MPI_PUBLIC_LIBS | sed -E 's/-L([^ ]+)/-L"\1"/g')"
flags+=' -Xlinker --enable-new-dtags -Xlinker -rpath -Xlinker "/one" -Wl,-rpath -Wl,/two -Wl,-z,now -Wl,-rpath,$:$/..'
printf '#!/bin/sh\necho %q\n' "gcc $flags" >mpicc
printf '#!/bin/sh\nexec %s "$@"\n' "$(setting NVCC)" >nvcc
chmod +x mpicc nvcc
cuda=(--without-cuda)
[ -z "$(setting CUDA_LIBS)" ] ||
    cuda=(--with-cuda --with-cuda-arch=90 "NVCC=$PWD/nvcc" "NVCCFLAGS=$(setting NVCCFLAGS)")

"$SW_SOURCE/configure" --quiet --prefix=/prefix --disable-fortran --disable-dependency-tracking --without-peers \
    --with-mpi "MPICC=$PWD/mpicc" "${cuda[@]}" "PKG_CONFIG_PATH=$(setting PKG_CONFIG_PATH)"
for name in MPI_PUBLIC_CFLAGS CUDA_CFLAGS CUDA_LIBS; do
    diff <(setting $name) <(setting $name Makefile)
done

libraries=$(PKG_CONFIG_PATH=lib:lib/mpi pkg-config --libs starweave starweave-mpi)
echo "$libraries"
[[ $libraries = *' -Xlinker -rpath=/prefix/lib:/one:/two '* && $libraries != *-Wl,* ]]
