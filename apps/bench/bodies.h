/* The user's code of the loop and predicate rows, for Starweave and its baselines alike. */
#ifndef SW_BENCH_BODIES_H
#define SW_BENCH_BODIES_H

#define BENCH_FORMULA(x, factor) (((x) * (factor) + 0.25) * (x) + 1.0)

/* It keeps half of [0, 1) when `bound` is 0.5. */
#define BENCH_PREDICATE(x, bound) (8.0 * ((x)-0.5) * ((x)-0.5) < (bound))

#endif
