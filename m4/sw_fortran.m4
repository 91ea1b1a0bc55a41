# SW_FORTRAN_COMPILER: chooses FC. It comes before LT_INIT, which looks at that.
AC_DEFUN([SW_FORTRAN_COMPILER], [
AC_ARG_ENABLE([fortran],
  [AS_HELP_STRING([--enable-fortran],
    [require the Fortran module; --disable-fortran leaves it out (default: build it if possible)])],
  [], [enable_fortran=auto])
AS_IF([test "$enable_fortran" = no], [FC=no])
AC_PROG_FC
])

# SW_FORTRAN: sets the conditional WITH_FORTRAN, if the compiler has the parts of Fortran 2018 that the module
# uses, and Python is there to write the bindings. Sets PYTHON and WARNING_FCFLAGS.
AC_DEFUN([SW_FORTRAN], [
AM_PATH_PYTHON([3.7], [], [:])
sw_have_fortran=no
AS_IF([test "$enable_fortran" = no], [sw_fortran_summary="no: turned off"],
  [test -z "$FC"], [sw_fortran_summary="no: there is no Fortran compiler"],
  [test "$PYTHON" = :], [sw_fortran_summary="no: the bindings need Python 3.7 or later"], [
  AC_LANG_PUSH([Fortran])
  ac_ext=f90
  AC_MSG_CHECKING([whether $FC has select rank])
  AC_COMPILE_IFELSE([
    subroutine probe(x)
        class(*) :: x(..)
        select rank (x)
        rank (0)
        end select
    end subroutine],
    [sw_have_fortran=yes; sw_fortran_summary="yes: $FC"],
    [sw_fortran_summary="no: $FC lacks Fortran 2018's select rank (gfortran 10 has it)"])
  AC_MSG_RESULT([$sw_have_fortran])
  AC_LANG_POP([Fortran])])
AS_IF([test "$enable_fortran" = yes && test $sw_have_fortran = no],
  [AC_MSG_ERROR([--enable-fortran was given, but the module cannot be built; $sw_fortran_summary])])

AS_IF([test "$ac_cv_fc_compiler_gnu" = yes], [
  WARNING_FCFLAGS="-std=f2018 -Wall -Wextra -Wno-compare-reals"
  AS_IF([test "$enable_werror" = yes], [WARNING_FCFLAGS="$WARNING_FCFLAGS -Werror"])])
AS_IF([test $sw_have_fortran = yes && test "$ac_cv_fc_compiler_gnu" = yes], [
  # CC may be of another make or release, and must not meet gfortran's other headers.
  AC_DEFINE_UNQUOTED([SW_GFORTRAN_BINDING], ["$($FC -print-file-name=include)/ISO_Fortran_binding.h"],
    [Where gfortran builds the Fortran module: its header for descriptors.])])
AC_SUBST([WARNING_FCFLAGS])
AM_CONDITIONAL([WITH_FORTRAN], [test $sw_have_fortran = yes])
])
