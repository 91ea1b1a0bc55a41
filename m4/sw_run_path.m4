# SW_RUN_PATH(DIR): makes all that is linked search DIR, at link time and at run time, unless it is a system folder.
AC_DEFUN([SW_RUN_PATH], [
AC_REQUIRE([_SW_RUN_PATH_SETUP])
AS_CASE([$1], [""|/lib|/lib64|/lib/*-linux-*|/usr/lib|/usr/lib64|/usr/lib/*-linux-*], [],
  [sw_run_path_flags="$sw_run_path_flags -L$1 -R$1"])
])

# libtool puts -R folders after the build's own, so an older install there is never loaded by the tests.
# Only libtool knows -R, so it joins LDFLAGS after configure's last link test.
AC_DEFUN([_SW_RUN_PATH_SETUP], [AC_CONFIG_COMMANDS_PRE([LDFLAGS="$LDFLAGS $sw_run_path_flags"])])
