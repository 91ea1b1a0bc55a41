# SW_JANSSON: requires Jansson, for pattern files, reports and timelines.
AC_DEFUN([SW_JANSSON], [PKG_CHECK_MODULES([JANSSON], [jansson >= 2.11])])
