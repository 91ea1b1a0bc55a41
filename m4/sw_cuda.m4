# SW_CUDA: enables CUDA when nvcc exists and StarPU has CUDA. Defines SW_WITH_CUDA and the conditional
# WITH_CUDA, and sets NVCC, NVCC_ARCH_FLAGS, CUDA_CFLAGS, CUDA_LIBS and CUDA_LIBDIR.
AC_DEFUN([SW_CUDA], [
AC_REQUIRE([SW_STARPU])
AC_ARG_WITH([cuda],
  [AS_HELP_STRING([--with-cuda], [require CUDA; --without-cuda leaves it out (default: use it if found)])],
  [], [with_cuda=auto])
AC_ARG_WITH([cuda-arch],
  [AS_HELP_STRING([--with-cuda-arch=LIST],
    [compute capabilities to compile for; later GPUs run the last one's PTX (default: "80 90")])],
  [], [with_cuda_arch="80 90"])
AC_ARG_VAR([NVCC], [CUDA compiler])
AC_ARG_VAR([NVCCFLAGS], [CUDA compiler flags])
AC_ARG_VAR([NVCC_LAUNCHER], [a program to run the CUDA compiler through, such as ccache])
: ${NVCCFLAGS=-O3}

sw_have_cuda=no
AS_IF([test "$with_cuda" != no], [AC_PATH_PROG([NVCC], [nvcc])])
AS_IF([test "$with_cuda" = no], [sw_cuda_summary="no: turned off"],
  [test -z "$NVCC"], [sw_cuda_summary="no: nvcc was not found"],
  [test $sw_starpu_has_cuda = no],
  [sw_cuda_summary="no: $NVCC exists, but this StarPU was built without CUDA (./quickstart builds one with it)"
   AC_MSG_WARN([GPUs will not be used: $NVCC exists, but this StarPU was built without CUDA])],
  [sw_have_cuda=yes])
AS_IF([test "$with_cuda" = yes && test $sw_have_cuda = no],
  [AC_MSG_ERROR([--with-cuda was given, but CUDA is not usable; $sw_cuda_summary])])

AS_IF([test $sw_have_cuda = yes], [
  sw_cuda_root=$(dirname "$(dirname "$(realpath "$NVCC")")")
  AS_IF([test "$sw_cuda_root" != /usr], [
    CUDA_LIBDIR=$sw_cuda_root/lib64
    AC_DEFINE_UNQUOTED([SW_CUDA_LIBDIR], ["$CUDA_LIBDIR"], [Where to look for NVRTC, after the usual places.])
    CUDA_CFLAGS="-isystem $sw_cuda_root/include"
    CUDA_LIBS="-L$CUDA_LIBDIR"
    SW_RUN_PATH([$CUDA_LIBDIR])])
  CUDA_LIBS="$CUDA_LIBS -lcudart -lstdc++"
  for sw_arch in $(echo "$with_cuda_arch" | tr , ' '); do
    NVCC_ARCH_FLAGS="$NVCC_ARCH_FLAGS -gencode=arch=compute_$sw_arch,code=sm_$sw_arch"
  done
  NVCC_ARCH_FLAGS="$NVCC_ARCH_FLAGS -gencode=arch=compute_$sw_arch,code=compute_$sw_arch"
  AC_DEFINE([SW_WITH_CUDA], [1], [Define to build the CUDA implementations.])
  sw_cuda_summary="yes: $NVCC, for compute capabilities $with_cuda_arch"])
AC_SUBST([NVCC_ARCH_FLAGS])
AC_SUBST([CUDA_CFLAGS])
AC_SUBST([CUDA_LIBS])
AC_SUBST([CUDA_LIBDIR])
AM_CONDITIONAL([WITH_CUDA], [test $sw_have_cuda = yes])
])
