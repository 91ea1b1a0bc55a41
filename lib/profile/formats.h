/* The three kinds of trace file. */
#ifndef SW_PROFILE_FORMATS_H
#define SW_PROFILE_FORMATS_H

#include "lib/profile/timeline.h"

typedef SW_VECTOR(sw_timeline) sw_timelines;

/* Writes analysed timelines. False without memory; the caller asks the stream about other failures. */
typedef bool sw_format_writer(FILE *stream, const sw_timeline *runs, size_t count);
sw_format_writer sw_write_chrome;
sw_format_writer sw_write_dot;
sw_format_writer sw_write_html;

/* Appends the runs in a file that sw_write_chrome() wrote. The caller frees them, after a failure too. */
sw_status sw_read_chrome(sw_timelines *runs, const char *path);

/* These start their errors with `function`. */
sw_status sw_trace_file_check(const char *function, const char *path);
sw_status sw_trace_file_write(const char *function, const char *path, sw_timeline *runs, size_t count);

#endif
