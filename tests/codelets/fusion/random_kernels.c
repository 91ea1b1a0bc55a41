#include "tests/codelets/fusion/random_kernels.h"

#include <stdio.h>

#define ANY(table) (table)[random_below(COUNT_OF(table))]

enum {
    LONGEST_TEXT = 2048
};

static const char preamble[] =
    "static inline double before(const double *p, int64_t k) { return p[-(k > 0)]; }\n"
    "static inline void put(double *p, int64_t k, double x) { p[k] = x; }\n";

/* Each adds to `t` an item of the array `@`, which has `n` items. */
static const char *const own_reads[] = {"t += @[i];", "t += @[i] * v;", "t += *(@ + i);", "t -= (@)[(i)];",
                                        "if (i < n) t += @[i];"};
static const char *const hostile_reads[] = {
    "t += @[0];",
    "t += @[SW_POSITION];",
    "t += @[(i + 1) % n];",
    "if (i > 0 && i <= n) t += @[i - 1];",
    "if (i + 1 < n) t += @[1 + i];",
    "t += @[n - 1 - i % n];",
    "const int64_t k = n - 1 - i % n; { const int64_t i = k; t += @[i]; }",
    "for (int64_t i = n - 2; i < n; i++) t += @[i < 0 ? 0 : i];",
    "int64_t k = i; k = (k + 600) % n; t += @[k];",
    "if (i < n) t += before(&@[i], i);",
    "if (i < n) t += (&@[i])[-(i > 0)];",
    "if (i < n) { const double *p = @ + i; p -= i > 0; t += *p; }",
    "if (i < n) t += *(@ + i - (i > 0));",
    "t += @[i % n / 2] + (double)n;",
    "double sum = 0; SW_FOR(k, 0, 5, SW_SUM_OF(sum)) sum += @[(i + k) % n]; t += sum / 8;"};

static const char *const own_cells[] = {"t += SW_AT(@, i, j);", "t += SW_AT(@, i, j) * v;"};
static const char *const hostile_cells[] = {
    "t += SW_AT(@, i, j - 1);",
    "t += SW_AT(@, i + 1, j);",
    "t += @[SW_POSITION];",
    "t += SW_AT(@, 0, j);",
    "t += @[n - 1 - SW_POSITION];",
    "const int64_t k = i - 1; { const int64_t i = k; t += SW_AT(@, i, j); }",
    "t += before(&SW_AT(@, i, j), 1);"};

/* An SW_OUT must write every item. */
static const char *const whole_writes[] = {"y[i] = t;", "y[i] = t * v;", "y[SW_POSITION] = t;",
                                           "*(y + i) = t;"};
static const char *const own_updates[] = {"y[i] = 0.5 * y[i] + t;", "y[i] += t;",
                                          "if (i % 3 == 0) return; y[i] = t;"};
static const char *const hostile_updates[] = {
    "if (i < n) y[n - 1 - i] = t;", "if (i + 1 < n) y[i + 1] += t;", "if (i < n) put(y, (i + 700) % n, t);",
    "if (i >= n) return; const int64_t k = n - 1 - i; { const int64_t i = k; y[i] = t; }",
    "if (i == 0) y[n - 1] = t;"};
static const char *const cell_writes[] = {"SW_AT(y, i, j) = t;", "SW_AT(y, i, j) = t * v;",
                                          "SW_AT(y, i, j) = t - 1;", "y[SW_POSITION] = t;",
                                          "SW_AT(y, i, j + 1) = t;"};

static void add(char *text, const char *statements, char array)
{
    char *end = text + strlen(text);
    end += snprintf(end, LONGEST_TEXT / 16, "{ const int64_t n = SW_LENGTH(%c); (void)n; ", array);
    for (; *statements; statements++)
        *end++ = (char)(*statements == '@' ? array : *statements);
    memcpy(end, " }\n", sizeof " }\n");
}

static const char *any_read(int rank)
{
    if (random_below(4) == 0)
        return rank == 1 ? ANY(hostile_reads) : ANY(hostile_cells);
    return rank == 1 ? ANY(own_reads) : ANY(own_cells);
}

static const char *any_write(int rank, bool updates)
{
    if (rank == 2)
        return ANY(cell_writes);
    if (!updates)
        return ANY(whole_writes);
    return random_below(3) == 0 ? ANY(hostile_updates) : ANY(own_updates);
}

random_kernel random_kernel_create(int rank, bool may_stray)
{
    static const char *const reductions[] = {"SW_SUM", "SW_SUM", "SW_MAX"};
    random_kernel made = {.reduces = random_below(3) == 0};
    made.writes = !made.reduces || random_below(2);
    made.updates = made.writes && (rank == 2 || random_below(2));
    // Which items a failing loop has updated is not defined.
    made.can_fail = !made.updates && random_below(3) == 0;
    const bool strays = random_below(2) && may_stray;

    char body[LONGEST_TEXT] = "double t = 1;\n";
    if (made.can_fail)
        add(body,
            strays ? "t += a[SW_POSITION == trigger[0] ? n + 5 : 0];"
                   : "if (SW_POSITION == trigger[0]) sw_kernel_fail(7);",
            'a');
    add(body, any_read(rank), 'a');
    add(body, any_read(rank), made.writes ? 'b' : 'y');
    add(body, made.reduces ? "t *= 0.3; s = t;" : "t *= 0.3;", 'b');
    if (made.writes)
        add(body, any_write(rank, made.updates), 'y');

    char result[LONGEST_TEXT / 16] = "";
    if (made.reduces)
        snprintf(result, sizeof result, ", SW_REDUCE(double, s, %s)", ANY(reductions));
    char parameters[LONGEST_TEXT];
    snprintf(
        parameters, sizeof parameters,
        "%s(double, y), SW_IN(double, a), SW_IN(double, b), SW_IN(int64_t, trigger), SW_VALUE(double, v)%s",
        made.updates  ? "SW_INOUT"
        : made.writes ? "SW_OUT"
                      : "SW_IN",
        result);
    OK(sw_kernel_create(&(sw_kernel_source){.parameters = parameters,
                                            .body = body,
                                            .preamble = preamble,
                                            .kind = rank == 1 ? SW_KERNEL_LOOP_1D : SW_KERNEL_LOOP_2D},
                        &made.kernel));
    return made;
}
