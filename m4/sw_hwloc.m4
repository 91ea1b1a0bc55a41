# SW_HWLOC: requires hwloc 2 and sets HWLOC_CFLAGS and HWLOC_LIBS.
AC_DEFUN([SW_HWLOC], [PKG_CHECK_MODULES([HWLOC], [hwloc >= 2.0])])
