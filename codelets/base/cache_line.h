/* The bytes in a CPU's cache line. */
#ifndef SW_BASE_CACHE_LINE_H
#define SW_BASE_CACHE_LINE_H

enum {
    SW_LINE = 64
};

#endif
