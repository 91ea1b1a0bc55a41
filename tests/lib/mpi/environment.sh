# shellcheck shell=bash
# Settings for tests that start ranks under Open MPI: as any user, unbound, on few cores, and with no network.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
export OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_hwloc_default_binding_policy=none
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
# MPI libraries keep memory until the process ends.
export ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0
