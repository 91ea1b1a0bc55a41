/* For the programs of this folder, which end at their first failure. */
#ifndef SW_TESTS_REQUIRE_H
#define SW_TESTS_REQUIRE_H

#include <starweave.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define REQUIRE(condition) require(condition, #condition)
#define OK(call) require((call) == SW_OK, #call)

/* Exit handlers are under test, so it runs none. */
static inline void require(bool holds, const char *text)
{
    if (holds)
        return;
    fprintf(stderr, "%s failed; the last error is \"%s\"\n", text, sw_last_error());
    _exit(EXIT_FAILURE);
}

#endif
