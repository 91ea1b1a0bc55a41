/* Heat spreads into a plate from its top edge. This is the program that the tutorial ports. */
#include <math.h>
#include <stdio.h>

enum {
    N = 64,  /* the plate's rows and columns count from 1 to N; its edges lie around them */
    ROW = 8, /* the cell whose temperature is reported */
    COLUMN = 32
};

static double u[N + 2][N + 2], next[N + 2][N + 2];

static void relax(void)
{
#pragma omp parallel for
    for (int i = 1; i <= N; i++)
        for (int j = 1; j <= N; j++)
            next[i][j] = (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]) / 4;
}

static double update(void)
{
    double change = 0;
#pragma omp parallel for reduction(max : change)
    for (int i = 1; i <= N; i++) {
        for (int j = 1; j <= N; j++) {
            change = fmax(change, fabs(next[i][j] - u[i][j]));
            u[i][j] = next[i][j];
        }
    }
    return change;
}

int main(void)
{
    for (int j = 1; j <= N; j++)
        u[0][j] = 100;
    double change = INFINITY;
    for (int step = 1; change > 0.1; step++) {
        relax();
        change = update();
        if (step % 100 == 0)
            printf("step %d: %.17g degrees, change %.17g\n", step, u[ROW][COLUMN], change);
    }
    return 0;
}
