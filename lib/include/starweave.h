/** @file
 * Starweave: task graphs of array operations on CPUs and GPUs. This header includes the whole API that
 * needs no CUDA, MPI or StarPU type.
 */
#ifndef STARWEAVE_H
#define STARWEAVE_H

#include <starweave/array.h>
#include <starweave/device.h>
#include <starweave/event.h>
#include <starweave/filter.h>
#include <starweave/graph.h>
#include <starweave/kernel.h>
#include <starweave/memory.h>
#include <starweave/move.h>
#include <starweave/pack.h>
#include <starweave/profile.h>
#include <starweave/queue.h>
#include <starweave/reduce.h>
#include <starweave/runner.h>
#include <starweave/shape.h>
#include <starweave/sort.h>
#include <starweave/status.h>
#include <starweave/task.h>
#include <starweave/trace.h>
#include <starweave/value.h>
#include <starweave/view.h>

#endif
