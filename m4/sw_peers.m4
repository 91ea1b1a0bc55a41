# SW_PEERS: finds the libraries that only the benchmark compares with, all optional. Defines SW_WITH_HIGHWAY
# and SW_WITH_CCCL (CUB and Thrust) with their conditionals, and sets HIGHWAY_CFLAGS and HIGHWAY_LIBS.
AC_DEFUN([SW_PEERS], [
AC_REQUIRE([SW_CUDA])
AC_ARG_WITH([peers],
  [AS_HELP_STRING([--without-peers], [leave Highway, CUB and Thrust out of the benchmark])],
  [], [with_peers=yes])

sw_have_highway=no
sw_have_cccl=no
AS_IF([test "$with_peers" != no], [
  PKG_CHECK_MODULES([HIGHWAY], [libhwy >= 1.0], [sw_have_highway=yes], [:])
  sw_have_cccl=$sw_have_cuda])
AS_IF([test $sw_have_highway = yes], [
  AC_LANG_PUSH([C++])
  sw_saved_CPPFLAGS=$CPPFLAGS
  CPPFLAGS="$CPPFLAGS $HIGHWAY_CFLAGS"
  AC_CHECK_HEADER([hwy/contrib/algo/copy-inl.h], [], [sw_have_highway=no], [/* no other header */])
  CPPFLAGS=$sw_saved_CPPFLAGS
  AC_LANG_POP([C++])])

AS_IF([test $sw_have_highway = yes], [AC_DEFINE([SW_WITH_HIGHWAY], [1], [Define to compare with Highway.])])
AS_IF([test $sw_have_cccl = yes], [AC_DEFINE([SW_WITH_CCCL], [1], [Define to compare with CUB and Thrust.])])
AM_CONDITIONAL([WITH_HIGHWAY], [test $sw_have_highway = yes])
AM_CONDITIONAL([WITH_CCCL], [test $sw_have_cccl = yes])
sw_peers_summary="Highway $sw_have_highway, CUB and Thrust $sw_have_cccl"
])
