# SW_SANITIZERS: adds --enable-sanitizers, and sets SANITIZER_FLAGS for programs built outside make.
AC_DEFUN([SW_SANITIZERS], [
AC_ARG_ENABLE([sanitizers],
  [AS_HELP_STRING([--enable-sanitizers@<:@=LIST@:>@],
    [build with these sanitizers (default list: address,undefined)])],
  [], [enable_sanitizers=no])
AS_IF([test "$enable_sanitizers" = yes], [enable_sanitizers=address,undefined])
AS_IF([test "$enable_sanitizers" != no], [
  SANITIZER_FLAGS="-fsanitize=$enable_sanitizers -fno-sanitize-recover=all -fno-omit-frame-pointer"
  CFLAGS="$CFLAGS $SANITIZER_FLAGS"
  CXXFLAGS="$CXXFLAGS $SANITIZER_FLAGS"])
AC_SUBST([SANITIZER_FLAGS])
])
