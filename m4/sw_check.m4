# SW_CHECK: looks for the Check framework, which only `make check` needs.
AC_DEFUN([SW_CHECK], [
PKG_CHECK_MODULES([CHECK], [check >= 0.13],
  [sw_have_check=yes; sw_check_summary="Check $($PKG_CONFIG --modversion check)"],
  [sw_have_check=no; sw_check_summary="no: Check is missing, so make check will fail"])
AM_CONDITIONAL([HAVE_CHECK], [test $sw_have_check = yes])
])
