# SW_MPI: enables the starweave-mpi library when MPI exists. Defines SW_WITH_MPI and the conditional WITH_MPI, and
# sets MPI_CFLAGS, MPI_LIBS and MPIEXEC. For the pkg-config files it sets MPI_PUBLIC_CFLAGS, MPI_PUBLIC_LIBS and
# MPI_RUN_PATH. For a test, it defines SW_WITH_STARPU_MPI and sets STARPU_MPI_LIBS if StarPU has StarPU-MPI.
AC_DEFUN([SW_MPI], [
AC_REQUIRE([SW_STARPU])
AC_ARG_WITH([mpi],
  [AS_HELP_STRING([--with-mpi], [require MPI; --without-mpi leaves it out (default: use it if found)])],
  [], [with_mpi=auto])
AC_ARG_VAR([MPICC], [the MPI compiler wrapper, which is asked for its flags])
AC_ARG_VAR([MPI_CFLAGS], [C compiler flags for MPI, in place of the wrapper's])
AC_ARG_VAR([MPI_LIBS], [linker flags for MPI, in place of the wrapper's])
AC_ARG_VAR([MPIEXEC], [the program that starts ranks, for the tests])

sw_have_mpi=no
AS_IF([test "$with_mpi" = no], [sw_mpi_summary="no: turned off"], [
  AC_PATH_PROG([MPICC], [mpicc])
  AC_PATH_PROGS([MPIEXEC], [mpiexec mpirun])
  sw_mpi_include=$MPI_CFLAGS
  sw_mpi_flags=$MPI_LIBS
  AS_IF([test -z "$MPI_LIBS" && test -n "$MPICC"], [
    # Intel's wrapper quotes its folders, which xargs undoes.
    sw_mpi_flags=$($MPICC -show 2>/dev/null | xargs | sed 's/^[[^ ]]*//')])
  _SW_MPI_SORT_FLAGS
  sw_mpi_link=${MPI_LIBS:-$sw_mpi_libraries${sw_mpi_run_path:+ -Wl,-rpath,${sw_mpi_run_path[#]:}}}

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

  AS_IF([test $sw_mpi_links = no], [sw_mpi_summary="no: MPI was not found"], [sw_have_mpi=yes])])
AS_IF([test "$with_mpi" = yes && test $sw_have_mpi = no],
  [AC_MSG_ERROR([--with-mpi was given, but MPI is not usable; $sw_mpi_summary])])

AS_IF([test $sw_have_mpi = yes], [
  AC_SUBST([MPI_PUBLIC_CFLAGS], [$sw_mpi_include])
  AC_SUBST([MPI_PUBLIC_LIBS], [$sw_mpi_libraries])
  AC_SUBST([MPI_RUN_PATH], [$sw_mpi_run_path])
  MPI_CFLAGS=$(echo " $sw_mpi_include" | sed 's| -I/| -isystem /|g')
  MPI_LIBS=$sw_mpi_link
  AS_IF([STARPU_MPI_LIBS=$($PKG_CONFIG --silence-errors --libs starpumpi-1.4)],
    [AC_DEFINE([SW_WITH_STARPU_MPI], [1], [Define if StarPU has StarPU-MPI.])])
  AC_DEFINE([SW_WITH_MPI], [1], [Define if the starweave-mpi library is built.])
  sw_mpi_summary="yes:$sw_mpi_link"])
AC_SUBST([STARPU_MPI_LIBS])
AM_CONDITIONAL([WITH_MPI], [test $sw_have_mpi = yes])
])

# Sorts sw_mpi_flags into sw_mpi_include, sw_mpi_libraries and sw_mpi_run_path, which has a colon before each
# folder. Wrappers spell a run path in four ways. Their other linker options are their own taste.
AC_DEFUN([_SW_MPI_SORT_FLAGS], [
sw_mpi_libraries=
sw_mpi_run_path=
for sw_flag in $(echo " $sw_mpi_flags" | sed -E 's/ -Xlinker +/ -Wl,/g; s/ -Wl,--?rpath( +-Wl,|,|=)/ -R/g'); do
  AS_CASE([$sw_flag],
    [-I*], [sw_mpi_include="$sw_mpi_include $sw_flag"],
    [-L*|-l*|/*.so|/*.so.*|/*.a], [sw_mpi_libraries="$sw_mpi_libraries $sw_flag"],
    [-R/*], [sw_flag=${sw_flag%%,*}; sw_mpi_run_path=$sw_mpi_run_path:${sw_flag[#]-R}])
done
])
