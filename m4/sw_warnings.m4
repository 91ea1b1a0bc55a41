# SW_WARNINGS: sets WARNING_CFLAGS, and NVCC_WARNING_FLAGS for CUDA code.
AC_DEFUN([SW_WARNINGS], [
AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
WARNING_CFLAGS="-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wundef"
AS_IF([test "$enable_werror" = yes], [
  WARNING_CFLAGS="$WARNING_CFLAGS -Werror"
  NVCC_WARNING_FLAGS="-Werror all-warnings"])
AC_SUBST([WARNING_CFLAGS])
AC_SUBST([NVCC_WARNING_FLAGS])
])
