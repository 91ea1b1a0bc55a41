/** @file
 * Timelines. A trace records every task and transfer of the process, and is written in the format that its
 * file's extension names: `.json` (Chrome trace events), `.dot` (the task graph) or `.html` (a page that
 * needs nothing else). `SW_TRACE=file` in the environment traces any program with no call at all.
 * Tracing and profiling are independent, and may be on together.
 */
#ifndef STARWEAVE_TRACE_H
#define STARWEAVE_TRACE_H

#include <starweave/status.h>

SW_BEGIN_DECLS

/** Zero in any field means its default. */
typedef struct sw_trace_options {
    /** Heads this run in a timeline. Its first 63 bytes are copied. Default: the scheduler's name. */
    const char *title;
    /** Bytes that the records may take. Later work is only counted, and the file says so. Default: 256 MiB.
     */
    size_t memory_limit;
    /** Room for later options. Leave it zero. */
    uint64_t reserved[8];
} sw_trace_options;

/** Checks that `path` has one of the three extensions and can be written, and leaves any file there as it is.
 * Call it before a long run whose traces will be merged. */
SW_API sw_status sw_trace_check_path(const char *path);

/** Starts a trace that sw_trace_stop() will write to `path`. It needs no runner, and `options` may be NULL.
 * Fails as sw_trace_check_path() does, and if a trace is on already. */
SW_API sw_status sw_trace_start(const char *path, const sw_trace_options *options);

/** Stops the trace and writes its file. It does not wait for operations, so wait for your queues first. Fails
 * if no trace is on, or if the file cannot be written; the trace is off afterwards in either case. */
SW_API sw_status sw_trace_stop(void);

/** Says whether a trace is on. */
SW_API bool sw_trace_is_on(void);

/** Writes the runs in `count` of this library's `.json` traces to `path`, in any of the three formats: one
 * above the other, in this order, each from its own time 0. The ranks of one MPI job are instead put in rank
 * order, on the job's clock, with their messages joined. It needs no runner. If an input cannot be read or
 * is no such trace, the error names it and nothing is written. */
SW_API sw_status sw_trace_merge(const char *path, const char *const *inputs, size_t count);

SW_END_DECLS
#endif
