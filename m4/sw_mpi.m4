# SW_MPI: enables the starweave-mpi library when MPI exists and StarPU has StarPU-MPI. Defines SW_WITH_MPI and
# the conditional WITH_MPI, and sets MPI_CFLAGS, MPI_LIBS, STARPU_MPI_LIBS and MPIEXEC.
AC_DEFUN([SW_MPI], [
AC_REQUIRE([SW_STARPU])
AC_ARG_WITH([mpi],
  [AS_HELP_STRING([--with-mpi], [require MPI; --without-mpi leaves it out (default: use it if found)])],
  [], [with_mpi=auto])
AC_ARG_VAR([MPICC], [the MPI compiler wrapper that StarPU was built with, which is asked for its flags])
AC_ARG_VAR([MPI_CFLAGS], [C compiler flags for MPI, in place of the wrapper's])
AC_ARG_VAR([MPI_LIBS], [linker flags for MPI, in place of the wrapper's])
AC_ARG_VAR([MPIEXEC], [the program that starts ranks, for the tests])

sw_have_mpi=no
AS_IF([test "$with_mpi" = no], [sw_mpi_summary="no: turned off"], [
  AC_PATH_PROG([MPICC], [mpicc])
  AC_PATH_PROGS([MPIEXEC], [mpiexec mpirun])
  sw_mpi_include=$MPI_CFLAGS
  sw_mpi_link=$MPI_LIBS
  AS_IF([test -z "$MPI_LIBS" && test -n "$MPICC"], [
    for sw_flag in $($MPICC -show 2>/dev/null); do
      AS_CASE([$sw_flag], [-I*], [sw_mpi_include="$sw_mpi_include $sw_flag"],
        [-L*|-l*|-Wl,*], [sw_mpi_link="$sw_mpi_link $sw_flag"])
    done])

  sw_saved_CPPFLAGS=$CPPFLAGS
  sw_saved_LIBS=$LIBS
  CPPFLAGS="$CPPFLAGS $sw_mpi_include"
  LIBS="$sw_mpi_link $LIBS"
  AC_MSG_CHECKING([for MPI 3])
  AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <mpi.h>]],
      [[MPI_Comm node; return MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);]])],
    [sw_mpi_links=yes], [sw_mpi_links=no])
  AC_MSG_RESULT([$sw_mpi_links])
  CPPFLAGS=$sw_saved_CPPFLAGS
  LIBS=$sw_saved_LIBS

  AS_IF([test $sw_mpi_links = no], [sw_mpi_summary="no: MPI was not found"],
    [! $PKG_CONFIG --exists starpumpi-1.4], [sw_mpi_summary="no: this StarPU was built without MPI"],
    [sw_have_mpi=yes])])
AS_IF([test "$with_mpi" = yes && test $sw_have_mpi = no],
  [AC_MSG_ERROR([--with-mpi was given, but MPI is not usable; $sw_mpi_summary])])

AS_IF([test $sw_have_mpi = yes], [
  AC_SUBST([MPI_PUBLIC_CFLAGS], [$sw_mpi_include])
  MPI_CFLAGS=$(echo " $sw_mpi_include" | sed 's| -I/| -isystem /|g')
  MPI_LIBS=$sw_mpi_link
  STARPU_MPI_LIBS=$($PKG_CONFIG --libs starpumpi-1.4)
  AC_DEFINE([SW_WITH_MPI], [1], [Define if the starweave-mpi library is built.])
  sw_mpi_summary="yes:$sw_mpi_link"])
AC_SUBST([STARPU_MPI_LIBS])
AM_CONDITIONAL([WITH_MPI], [test $sw_have_mpi = yes])
])
