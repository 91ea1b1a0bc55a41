/* How long a copy between the host and a GPU takes. Times are in microseconds. */
#ifndef SW_STARPU_BUS_H
#define SW_STARPU_BUS_H

#include <stdbool.h>
#include <stddef.h>

/* No transfer takes less, for StarPU's own handling of it. */
static const double sw_bus_least_time = 12;

/* `from` and `to` are memory nodes, and `page_locked` describes the host's memory. */
double sw_bus_time(unsigned from, unsigned to, size_t bytes, bool page_locked);

/* A call that copies pageable memory has taken this long. It returns only when nearly all has been moved. */
void sw_bus_learn_pageable(unsigned from, unsigned to, size_t bytes, double microseconds);

#endif
