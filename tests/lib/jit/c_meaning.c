/* Text that C and C++ read differently. The host's compiler and NVRTC must both pass its static assertions,
 * and every device its other checks. */
#include "tests/support/memory.h"
#include "tests/support/spawn.h"

#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>

typedef struct example {
    const char *name;
    const char *preamble;
    const char *body;
} example;

/* They are text, since compilers and linters warn of much of it. */
static const char macros[] = "#define KNOWN(truth) _Static_assert(truth, #truth)\n"
                             "#define CHECK(truth) if (!(truth)) { failed[i] = __LINE__; return; }\n";

static const example examples[] = {
    {"enumerations",
     "enum phase { SOLID, LIQUID, }; typedef enum { DOWN = -1, UP = 1 } sense;\n"
     "enum { ONE = 1u, WRAPS = ONE - 2 < 0, NEXT, LETTER = 'a', SIZE = sizeof ONE };\n"
     "enum flags { TOP = 0x80000000 }; enum mixed { LOW = -1, HIGH = 0x80000000 }; enum vast { VAST = 1L << "
     "40 };\n"
     "enum tiny { TINY = 200 } __attribute__((packed));\n"
     "struct cell { enum { EMPTY, FULL } state; enum phase phase : 2; };\n"
     "static inline enum phase melt(enum phase p) { return p + 1; }",
     "KNOWN((enum phase)0 - 1 > 0 && SOLID - 1 < 0 && (sense)0 - 1 < 0 && sizeof(enum phase) == 4);\n"
     "KNOWN(WRAPS == 1 && NEXT == 2 && LETTER == 97 && SIZE == 4);\n"
     "KNOWN(TOP > 0 && sizeof TOP == 4 && sizeof(enum mixed) == 8 && -HIGH < 0 && -VAST > 0);\n"
     "KNOWN(sizeof(enum tiny) == 1 && sizeof TINY == 4 && (enum tiny)-1 == 255);\n"
     "enum phase p = SOLID;\n"
     "CHECK(p - 1 > 0 && (double)(p - 1) == 4294967295.0 && ++p == LIQUID && melt(p) == 2);\n"
     "struct cell c = {FULL, 3};\n"
     "CHECK(c.state - 2 > 0 && c.phase - 4 < 0);\n"
     "{ enum phase { SOLID = SOLID - 1 } q = SOLID; KNOWN(SOLID == -1); CHECK(q < 0); }\n"
     "switch (p) { enum { INNER = 7 }; case LIQUID: CHECK(INNER == 7); break; default: CHECK(0); }"},
    {"sizes_of_expressions", "typedef struct { char c[3]; } three;",
     "char c = 0, row[9]; _Bool b = 0; three t = {{0}};\n"
     "KNOWN(sizeof 'a' == 4 && sizeof(L'a') == 4 && sizeof(u'a') == 2 && sizeof \"ab\" == 3);\n"
     "KNOWN(sizeof(c < 1) == 4 && sizeof(c && c) == 4 && sizeof((c == 1)) == 4 && __alignof__(c != 1) == "
     "4);\n"
     "KNOWN(sizeof !c == 4 && sizeof(!c) == 4 && sizeof((char)!c) == 1 && sizeof((char)(c < 1)) == 1);\n"
     "KNOWN(sizeof(b ? c : c) == 4 && sizeof(b ? row : row) == 8 && sizeof(b ? t : t) == 3);\n"
     "KNOWN(sizeof(0, row) == 8 && sizeof(0, c) == 1 && sizeof(0, c < 1) == 4 && sizeof(c < 1, c) == 1);\n"
     "KNOWN(sizeof(c = c < 1) == 1 && sizeof b == 1 && sizeof(row[c < 1]) == 1 && sizeof(char[(1 < 2) + 1]) "
     "== 2);\n"
     "KNOWN(sizeof triple == sizeof(void *) && sizeof(fmaxf(1, 2)) == 4);\n"
     "CHECK(triple[2] == 3);"},
    {"characters", "",
     "KNOWN('\\e' == 27 && '\\'' == 39 && '\\377' == (char)255 && '\\x41' == 65);\n"
     "KNOWN(((char)-1 < 0) == (CHAR_MIN < 0));\n"
     "CHECK(\"\\e\\\\e\"[0] == 27 && \"\\e\\\\e\"[2] == 'e' && u8\"\\xff\"[0] == (char)255);\n"
     "CHECK(sizeof \"long double; enum {\" == 20);"},
    {"scopes_of_tags",
     "static const char name[99] = {0}; struct inner { char c; }; enum { COUNT = 1 };\n"
     "typedef char item; struct item { double d; item c; };",
     "struct name { int n; }; KNOWN(sizeof(name) == 99 && sizeof(item) == 1 && sizeof(struct item) == 16);\n"
     "struct outer { struct inner { struct outer *up; double d; } in; enum { COUNT = 5 }; };\n"
     "KNOWN(sizeof(struct inner) == 16 && COUNT == 5);\n"
     "struct outer o = {{&o, 2}}; struct inner copy = o.in;\n"
     "CHECK(copy.up->in.d == 2);"},
    {"attributes",
     "enum { WIDE = 32 }; struct tight { char c; int n; } __attribute__((packed));\n"
     "typedef struct { char c; } __attribute__((aligned(WIDE))) roomy;\n"
     "_Pragma(\"pack(push, 1)\") struct a { struct b { char c; int n; } b; }; _Pragma(\"pack(pop)\")",
     "KNOWN(sizeof(struct tight) == 5 && sizeof(roomy) == 32 && sizeof(struct b) == 5);"},
    {"bit_fields",
     "enum { BITS = 3 }; typedef struct { unsigned a : BITS, : 2, b : (3); uint64_t c : 32; } bits;",
     "bits s = {1, 1, 1}, *p = &s;\n"
     "for (int k = p[0].b++; s.a < k + 1; (p->a)++) CHECK(s.a - 8 < 0 && (s.b += 0) - 8 < 0);\n"
     "CHECK((i ? s.a : s.b) - 8 < 0 && (i ? (p->a) : p->b) - 8 < 0 && s.c - 2 == UINT32_MAX);\n"
     "if (s.a) (*p).b++;\n"
     "CHECK(s.b == 3);"},
    {"compound_literals",
     "typedef struct { int a, b[2]; } pair; static const int *const primes = (const int[]){2, 3, 5};\n"
     "static const pair origin = (pair){1, {2, 3}};\n"
     "static inline const int *second(const int *list) { return list + 1; }",
     "const int *kept = second((int[]){1, 2}), *member = (pair){1, {2, 3}}.b;\n"
     "const pair *whole = &(pair){4, {(int){5}}}; const char *word = (char[]){\"word\"};\n"
     "const int *cast = (const int *)(int[4]){6};\n"
     "KNOWN(sizeof((int[]){1, 2, 3}) == 12 && sizeof (pair){0} == 12);\n"
     "int sum = 0;\n"
     "for (int k = 0; k < 3; k++) if (k) sum += (int[]){k, 2 * k}[1]; else sum += (pair){7}.a;\n"
     "do sum += (pair){1}.a; while (sum < (int){15});\n"
     "switch (sum) { case 1: sum = (int){0}; case 15: sum += (int){1}; }\n"
     "CHECK(*kept == 2 && member[1] == 3 && whole->b[0] == 5 && word[3] == 'd' && cast[3] == 0 && sum == "
     "16);\n"
     "CHECK(primes[2] == 5 && origin.b[1] == 3);"},
    {"library", "",
     "const float x = 2; int q = 0;\n"
     "KNOWN(sizeof sqrt(x) == 8 && sizeof sqrtf(2.0) == 4 && sizeof pow(x, 2) == 8 && sizeof abs(1L) == 4);\n"
     "KNOWN(sizeof remquo(x, x, &q) == 8 && sizeof scalbln(x, 1) == 8 && sizeof j0(x) == 8 && sizeof yn(1, "
     "x) == 8);\n"
     "KNOWN(sizeof(int_fast16_t) == 8 && sizeof(uint_least16_t) == 2 && sizeof(intmax_t) == 8);\n"
     "CHECK(abs(-x - 0.5) == 2 && labs(-x - 0.5) == 2 && scalbln(x, 200) < DBL_MAX && 1 + DBL_EPSILON > 1);"},
    {"names_and_tokens",
     "#define TARGET *p\n"
     "static inline int max(int a, int b) { return a > b ? a : b; } static inline int (twice)(int a) { "
     "return 2 * a; }",
     "int not = 1, class = 6, warpSize = 3, *p = &warpSize; int two<:1:> = <%2%>;\n"
     "CHECK(not + 1 == 2 && class/TARGET == 2 && max(1.5, 2.5) == 2 && twice(1) == 2);"}};

static const sw_kernel *kernel_of(const example *text)
{
    char preamble[2048];
    char body[2048];
    snprintf(preamble, sizeof preamble, "%s%s", macros, text->preamble);
    snprintf(body, sizeof body, "%s\nfailed[i] = 0;", text->body);
    const sw_kernel *kernel = NULL;
    OK(sw_kernel_create(
        &(sw_kernel_source){.name = text->name,
                            .parameters = "SW_OUT(int32_t, failed), SW_VALUE(int32_t[3], triple)",
                            .preamble = preamble,
                            .body = body},
        &kernel));
    return kernel;
}

TEST_WITH(hold_on_every_device, TEST_ONCE, (int)COUNT_OF(examples))
{
    static const int32_t triple[] = {1, 2, 3};
    const sw_kernel *kernel = kernel_of(&examples[_i]);
    sw_queue **queues = NULL;
    for (size_t q = all_queues(&queues); q-- > 0;) {
        sw_array *failed_line = new_array(SW_I32, 1, 1);
        OK(sw_for(queues[q], kernel, 1, SW_ARGS(failed_line, &triple)));
        HOLDS_VALUES(failed_line, int32_t, 0);
    }
}

TEST_WITH(hold_for_nvrtc, TEST_ONCE, (int)COUNT_OF(examples))
{
    const sw_status status = sw_kernel_compile(kernel_of(&examples[_i]), 0);
    if (status == SW_ERROR_UNAVAILABLE)
        SKIP("no NVRTC");
    OK(status);
}

static inline double rcbrt(double x)
{
    return 1 / cbrt(x);
}

SW_KERNEL(outside_a_preamble, (SW_INOUT(double, y)), { y[i] = rcbrt(y[i]); });

TEST_WITH(never_take_cudas_function_for_the_hosts, TEST_ONCE, 1)
{
    const sw_status status = sw_kernel_compile(&outside_a_preamble, 0);
    if (status == SW_ERROR_UNAVAILABLE)
        SKIP("no NVRTC");
    FAILS(status, SW_ERROR_COMPILE, "identifier \"rcbrt\" is undefined");
    const char *line = strstr(sw_last_error(), "y[i] = rcbrt(y[i]);\n");
    ck_assert_ptr_nonnull(line);
    const char *start = memrchr(sw_last_error(), '\n', (size_t)(line - sw_last_error()));
    ck_assert_int_eq(strchr(line, '^') - strchr(line, '\n'), strchr(line, 'r') - start);
}

/* The name is a part of the message. */
static const example refused[] = {
    {"at \"long double s = 1\" in its body, has long double", "", "long double s = 1;"},
    {"in preamble text, has long double", "typedef double const long real;", ""},
    {"long double", "", "double x = 1 + 0x1p-60L - 1;"},
    {"long double", "", "double x = (double)(LDBL_EPSILON + 1);"},
    {"long double", "", "double x = sqrtl(2);"},
    {"own copy", "", "static int calls; calls++;"},
    {"own copy", "static inline int count(void) { int static calls = 0; return calls++; }", ""},
    {"own copy", "static const double *table;", ""},
    {"own copy", "struct { const int n; int m; } state;", ""},
    {"attribute", "typedef int four __attribute__((vector_size(16)));", ""},
    {"attribute", "static void end(int *p) { *p = 0; }", "int n __attribute__((unused, cleanup(end)));"},
    {"suffix U", "", "int sign = -9223372036854775808 < 0;"},
    {"several bytes", "", "int tag = '\\377a';"},
    {"auto with no type", "", "auto half = 0.5;"},
    {"empty struct", "struct none {};", ""},
    {"in parentheses", "", "int n = (enum { A, B })1;"},
    {"33 to 63 bits", "struct s { uint64_t low : 24, high : 40; };", ""},
    {"33 to 63 bits", "struct s { unsigned long high : 64 - 24; };", ""},
    {"result of a bit-field's ++", "struct s { unsigned n : 3; };",
     "struct s v = {0}; int m = v.n++ - 8 < 0;"},
    {"result of a bit-field's ++", "struct s { unsigned n : 3; };",
     "struct s v = {0}; int m = -1 < (v.n)--;"},
    {"member would hide", "typedef double n; struct s { char n; char bytes[sizeof(n)]; };", ""},
    {"__builtin_choose_expr", "", "int n = __builtin_choose_expr(1, 2, 3);"}};

TEST_WITH(refuse_what_cannot_have_cs_meaning, TEST_ONCE | TEST_FRESH, (int)COUNT_OF(refused))
{
    const sw_kernel *kernel = NULL;
    const sw_kernel_source source = {.preamble = refused[_i].preamble, .body = refused[_i].body};
    // GCC 14 and Clang 16 refuse an implicit int themselves.
    const sw_status status = sw_kernel_create(&source, &kernel);
    FAILS(status, SW_ERROR_COMPILE, strstr(sw_last_error(), "implicit-int") ? "" : refused[_i].name);
    ck_assert_ptr_null(kernel);
}

SW_KERNEL(wide, (SW_INOUT(double, y)), { y[i] = (double)(y[i] + 1.0L - 1); });
SW_PREDICATE(wide_items, (SW_IN(long double, x)), { return x[i] > 0; });

TEST(refuse_at_submission_on_every_device)
{
    sw_array *y = ARRAY(SW_F64, double, 0x1p-60);
    sw_queue **queues = NULL;
    for (size_t q = all_queues(&queues); q-- > 0;) {
        FAILS(sw_for(queues[q], &wide, 1, SW_ARGS(y)), SW_ERROR_COMPILE, "has long double");
        FAILS(sw_filter(queues[q], y, y, sw_satisfying(&wide_items, 1, SW_ARGS(y))), SW_ERROR_COMPILE,
              "in the type of x, has long double");
    }
    HOLDS_VALUES(y, double, 0x1p-60);
}

TEST_WITH(refuse_what_an_option_changes_on_the_host_only, TEST_ONCE | TEST_FRESH, 1)
{
    const sw_kernel *kernel = NULL;
    setenv("SW_CC", CHAR_MIN < 0 ? "cc -funsigned-char" : "cc -fsigned-char", 1);
    FAILS(sw_kernel_create(&(sw_kernel_source){.body = "char plain;"}, &kernel), SW_ERROR_COMPILE,
          "whose sign");
    OK(sw_kernel_create(&(sw_kernel_source){.body = "signed char letter = 'a';"}, &kernel));
#ifndef __clang__
    setenv("SW_CC", "gcc -fsingle-precision-constant", 1);
    FAILS(sw_kernel_create(&(sw_kernel_source){.body = "double tenth = 0.1;"}, &kernel), SW_ERROR_COMPILE,
          "suffix F");
    OK(sw_kernel_create(&(sw_kernel_source){.body = "double tenth = 0.1F;"}, &kernel));
#endif
}
