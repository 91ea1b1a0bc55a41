/* merge_traces OUTPUT INPUT...: sw_trace_merge() for scripts. */
#include <starweave.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    if (argc > 1 && sw_trace_merge(argv[1], (const char *const *)argv + 2, (size_t)argc - 2) == SW_OK)
        return EXIT_SUCCESS;
    fprintf(stderr, "%s\n", sw_last_error());
    return EXIT_FAILURE;
}
