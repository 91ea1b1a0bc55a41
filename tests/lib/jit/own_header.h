/* A header as a program might have it, with much that no GPU could run. */
#ifndef SW_TESTS_OWN_HEADER_H
#define SW_TESTS_OWN_HEADER_H

#include <math.h>
#include <stdio.h>

#ifndef DIMENSIONS
#define DIMENSIONS 3
#endif
#define SQUARE(x) ((x) * (x))

#pragma pack(push, 1)
typedef struct point {
    char tag;
    double at[DIMENSIONS];
} point;
#pragma pack(pop)

extern FILE *log_file;
double defined_elsewhere(double x);

static inline long double precisely(double x)
{
    return x + 1.0L;
}

static inline double norm(const point *p)
{
    double sum = 0;
    for (int d = 0; d < DIMENSIONS; d++)
        sum += SQUARE(p->at[d]);
    return sqrt(sum);
}

#endif
