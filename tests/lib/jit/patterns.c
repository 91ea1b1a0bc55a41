/* What the analysis reads from a kernel's text. */
#include "lib/jit/subscripts.h"
#include "tests/support/harness.h"

#include <stdio.h>

static const sw_parameter parameters[] = {
    {SW_PARAMETER_PREAMBLE, .name = "p",
     .text = "enum { ONE = 1, TWO }; typedef long index; typedef struct { int n, v[2], *p; } cell;"},
    {SW_PARAMETER_INOUT, .name = "x", .text = "double"},
    {SW_PARAMETER_INOUT, .name = "c", .text = "cell"},
    {SW_PARAMETER_VALUE, .name = "n", .text = "int"},
    {0}};

/* `summary` has how the first array that is used is read and written, `!` if it escapes, `=` if it is always
 * written, and then each span as `index:lowest:highest`. The index is `c` for a constant. */
typedef struct example {
    const char *body;
    const char *summary;
    sw_kernel_kind kind;
    bool is_cplusplus;
} example;

static const example examples[] = {
    {.body = "x[i] = 1;", "none own = 0:0:0"},
    {.body = "(x)[(i)] += *(x + i);", "own own 0:0:0"},
    {.body = "x[sw_position] = x[sw_position];", "position position = 1:0:0"},
    {.body = "n = *x + x[TWO];", "constant none c:0:2"},
    {.body = "x[i] = x[i - ONE] + x[2 * TWO + (i - 1)];", "offset own = 0:-1:3"},
    {.body = "x[i + n] = x[2 * i] + x[-i] + x[i + i] + x[(int)i] + x[i + -1U];", "other other ="},
    {.body = "x[(int)x[i]]++;", "other other 0:0:0"},
    // Guards.
    {.body = "if (x[i]) x[i - 1] = 0; else x[i + 1] = 0;", "own offset 0:0:0"},
    {.body = "n = i && x[i - 1], n = i ? x[i - 2] : x[i + 2]; x[i] = !i || x[i - 3];", "offset own = 0:0:0"},
    {.body = "if (n) { ; } else if (x[i]) ; if (n) do ; while (x[i]); switch (n) { case 1: x[i] = 0; }",
     "own own"},
    {.body = "for (n = x[i]; n < x[i + 1]; n += x[i + 2]) x[i + 3] = 0;", "offset offset 0:0:1"},
    {.body = "if (x[i] < 0) return; x[i + 1] = 0;", "own offset 0:0:0"},
    {.body = "if (n) goto end; x[i] = 0; end:;", "none own"},
    {.body = "do { x[i] = 0; if (n) break; x[i + 1] = 0; } while (0);", "none offset = 0:0:0"},
    {.body = "while (n) break; { double a[] = {x[i]}; }", "own none 0:0:0"},
    {.body = "return x[i] > x[i + 1];", "offset none 0:0:1", SW_KERNEL_PREDICATE},
    // What is not evaluated.
    {.body = "n = sizeof x[i + 9] + sizeof(x[i + 8]) + sizeof *x; __typeof__(x[i + 7]) a = x[i];",
     "own none 0:0:0"},
    {.body = "n = _Generic(x[i + 9], double: x[i], default: 0);", "own none"},
    // Hidden names.
    {.body = "{ int a, i = 0; x[i] = 0; }", "none other ="},
    {.body = "for (index i = 0; i < 1;) n = x[i]; x[i] = 0;", "other own = 0:0:0"},
    {.body = "{ enum { i = 5 }; x[i] = 0; }", "none constant = c:5:5"},
    {.body = "{ double x[2]; x[i + 5] = 0; } struct { int x[2]; } s; s.x[i + 6] = x[i];", "own none 0:0:0"},
    {.body = "{ std::size_t i = 0; x[i] = 0; }", "none other =", .is_cplusplus = true},
    {.body = "{ auto [i, b] = f(); x[i] = 0; }", "none other =", .is_cplusplus = true},
    {.body = "auto f = [&](int i) { x[i] = 0; };", "none other", .is_cplusplus = true},
    {.body = "auto f = [&] { x[i] = 0; }; if constexpr (ONE) x[i] = 0;", "none own", .is_cplusplus = true},
    {.body = "f(x[i]);", "own own ! 0:0:0", .is_cplusplus = true},
    // Pointers.
    {.body = "f(x);", "other other !"},
    {.body = "f(&x[i + 1]);", "other other !"},
    {.body = "double *p = &x[i - 1]; if (i) *p = 0;", "other other !"},
    {.body = "n = n & c[i].n;", "own none 0:0:0"},
    {.body = "c[i].v[n] = c->n; (c + i)->n++;", "offset own 0:0:0 c:0:0"},
    {.body = "f(c[i].v);", "other other ! 0:0:0"},
    {.body = "c[i].p[0] = 0; *c[i].p = 0;", "own none 0:0:0"},
    {.body = "__atomic_fetch_add(&c[i].n, 1, 0);", "own own 0:0:0"},
    // Shapes.
    {.body = "x[sw_at2_(sw_shape_of_x, i, j)] = x[sw_at2_(sw_shape_of_x, i - 1, j + 1)];",
     "offset own = 0:-1:0 1:0:1",
     SW_KERNEL_LOOP_2D},
    {.body = "x[sw_at2_(sw_shape_of_x, j, i)] = 0;", "none offset = 1:0:0 0:0:0", SW_KERNEL_LOOP_2D},
    {.body = "x[i] = 0;", "none offset = 0:0:0", SW_KERNEL_LOOP_2D},
    {.body = "x[i] = x[sw_at1_(sw_shape_of_x, i)];", "offset own = 0:0:0 0:0:0"}};

TEST_WITH(are_read_from_the_text, TEST_ONCE | TEST_FRESH, (int)COUNT_OF(examples))
{
    static const char *const names[] = {"none", "own", "position", "constant", "offset", "other"};
    const example *given = &examples[_i];
    const sw_kernel kernel = {given->kind ? given->kind : SW_KERNEL_LOOP_1D, given->is_cplusplus,
                              .parameters = parameters, .body = given->body};
    sw_kernel_tokens tokens;
    sw_item_sites sites;
    ck_assert(sw_kernel_read(&kernel, &tokens) && sw_find_sites(&tokens, &sites));
    const sw_array_use *use = &sites.summary.arrays[1];
    use += !use->reads && !use->writes;
    char summary[256];
    int length = sprintf(summary, "%s %s%s%s", names[use->reads], names[use->writes],
                         use->escapes ? " !" : "", use->always_writes ? " =" : "");
    for (const sw_subscript_span *span = sites.summary.spans;
         span < sites.summary.spans + sites.summary.span_count; span++)
        length += sprintf(summary + length, " %c:%d:%d", span->index == SW_NO_INDEX ? 'c' : '0' + span->index,
                          span->lowest, span->highest);
    free(sites.all);
    free(sites.summary.spans);
    sw_kernel_tokens_free(&tokens);
    ck_assert_msg(strcmp(summary, given->summary) == 0, "%s: %s", given->body, summary);
}
