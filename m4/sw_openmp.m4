# SW_OPENMP: requires OpenMP and sets OPENMP_CFLAGS.
AC_DEFUN([SW_OPENMP], [
AC_OPENMP
AS_IF([test -z "$OPENMP_CFLAGS" && test "$ac_cv_prog_c_openmp" != "none needed"],
  [AC_MSG_ERROR([Starweave needs a C compiler with OpenMP])])
])
