/** @file
 * Starweave for C++17. It is a thin layer over <starweave.h>, needs no other library, and mixes freely with
 * the C calls: `sw_name(queue, ...)` is `sw::name(queue, ...)`, and a handle converts to its C pointer.
 */
#ifndef STARWEAVE_HPP
#define STARWEAVE_HPP

#include <starweave.h>
#include <starweave/array.hpp>
#include <starweave/graph.hpp>
#include <starweave/handles.hpp>
#include <starweave/kernel.hpp>
#include <starweave/operations.hpp>
#include <starweave/task.hpp>

#endif
