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
     "CHECK(copy.up->in.d == 2);\n"
     "const int bits = (union { float f; int n; }){1}.n, second = (enum { A, B })1;\n"
     "CHECK(bits == 0x3F800000 && second == B && sizeof(struct { char c[3]; }) == 3);"},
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
    {"library",
     "#ifdef __clang__\n#define sqrt_of_4 2\n#else\n#define sqrt_of_4 sqrt(4.0)\n#endif\n"
     "static const double one = 1, root = sqrt_of_4; struct s { int a, b[2]; };",
     "KNOWN(__builtin_offsetof(struct s, b[1]) == 8); CHECK(one + root == 3);\n"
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
     "CHECK(not + 1 == 2 && class/TARGET == 2 && max(1.5, 2.5) == 2 && twice(1) == 2);"},
    {"complex_numbers",
     "#include <complex.h>\n"
     "static const double complex unit = 1.0 * I;\n"
     "typedef struct { float complex z; } box;\n"
     "static inline double norm(double _Complex z) { return creal(z * conj(z)); }\n"
     "#define NEAR(a, b) (cabs((a) - (b)) < 1e-13)\n",
     "double complex z = 3 + (i + 4) * I, list[2] = {1, CMPLX(0, 2)};\n"
     "const complex double w = z / (1 - 2 * unit); box b = {z}; double real = z; int whole = z;\n"
     "KNOWN(sizeof z == 16 && sizeof I == 8 && sizeof(b.z * 2) == 8 && sizeof(b.z * 2.0) == 16);\n"
     "CHECK(norm(z) == 25 && cabs(z) == 5 && w == -1 + 2 * I && real == 3 && whole == 3 && cimagf(b.z) == "
     "4);\n"
     "z *= list[1]; z -= 1; z /= 2; real += z; __imag__ z = 7;\n"
     "CHECK(__real__ z == -4.5 && cimag(~z) == -7 && real == -1.5 && z && !(z - z) && z != 0 && (i ? 1 : z) "
     "== z);\n"
     "CHECK(csqrt(-4) == 2 * I && NEAR(cexp(clog(w)), w) && NEAR(cpow(w, 2), w * w) && NEAR(ctan(w), csin(w) "
     "/ ccos(w)));\n"
     "z = 0.3 - 0.4 * I;\n"
     "CHECK(NEAR(casin(csin(z)), z) && NEAR(cacos(ccos(z)), z) && NEAR(catan(ctan(z)), z) && "
     "NEAR(casinh(csinh(z)), z));\n"
     "CHECK(NEAR(cacosh(ccosh(z)), z) && NEAR(catanh(ctanh(z)), z) && carg(unit) == M_PI_2);\n"
     "CHECK(isinf(creal(CMPLX(INFINITY, NAN) * w)) && isinf(creal(w / (z - z))) && cproj(w) == w);"},
    {"classes_of_numbers", "",
     "const double zero = i, tiny = DBL_MIN / 2 + zero, nan = NAN + zero; const float small = FLT_MIN / 2 + "
     "zero;\n"
     "CHECK(isnormal(1 + zero) && !isnormal(tiny) && !isnormal(small) && isnormal((double)small) && "
     "!isnormal(nan));\n"
     "CHECK(fpclassify(zero) == FP_ZERO && fpclassify(small) == FP_SUBNORMAL && fpclassify(nan) == FP_NAN);\n"
     "CHECK(isgreater(1, zero) && isgreaterequal(zero, 0) && isless(zero, 1.0F) && islessequal(zero, "
     "zero));\n"
     "CHECK(islessgreater(zero, 1) && !islessgreater(nan, 1) && isunordered(nan, 1) && isinf(-1 / zero) && "
     "signbit(-zero));"},
    {"type_generic_math", "#include <tgmath.h>\n",
     "const float x = 4 + i; int power = 0;\n"
     "KNOWN(sizeof sqrt(x) == 4 && sizeof sqrt(4) == 8 && sizeof pow(x, 2) == 8 && sizeof pow(x, x) == 4);\n"
     "KNOWN(sizeof ldexp(x, 1) == 4 && sizeof exp(x * I) == 8 && sizeof fabs(x * I) == 4 && sizeof pow(x * "
     "I, 2.0) == 16);\n"
     "CHECK(sqrt(x) == 2 && fabs(3 + x * I) == 5 && frexp(x, &power) == 0.5F && power == 3 && cimag(sqrt(-x "
     "+ 0 * I)) == 2);"},
    {"designators",
     "enum { H = 1, O = 2 * 4, ELEMENTS };\n"
     "static const double mass[] = {[O] = 16, [H] = 1, 4};\n"
     "typedef struct { int a, : 3, b[3]; struct { int x, y; } at; union { int n; float f; }; char name[4]; } "
     "record;\n"
     "typedef union { int n; struct { short low, high; }; double d; } word;\n"
     "static const record table[2] = {[1].at.y = 5, [0] = {.name = \"abcd\", .a = 1}};",
     "const int one = 1 + i; const double w[4] = {[2] = one, 5, [0 ... 1] = 7, [0] = 6};\n"
     "KNOWN(sizeof mass == ELEMENTS * sizeof(double));\n"
     "CHECK(mass[O] == 16 && mass[2] == 4 && mass[3] == 0 && w[0] == 6 && w[1] == 7 && w[2] == 1 && w[3] == "
     "5);\n"
     "const record r = {.at = {.y = 2, .x = one}, .b[1] = 3, 4, .f = 1.5, .a = 9}, s = {1, 2, one, 4, .at = "
     "r.at, 8};\n"
     "CHECK(r.a == 9 && r.b[0] == 0 && r.b[2] == 4 && r.at.x == 1 && r.at.y == 2 && r.f == 1.5 && "
     "!r.name[0]);\n"
     "CHECK(s.b[1] == 1 && s.b[2] == 4 && s.at.y == 2 && s.n == 8 && table[1].at.y == 5 && table[0].name[3] "
     "== 'd');\n"
     "const word u = {.n = 1, .d = 2}, v = {.high = 3}; const int *list = (int[]){[9] = 2}; char tag[2] = "
     "\"ab\";\n"
     "CHECK(u.d == 2 && v.high == 3 && v.low == 0 && list[9] == 2 && ((record){.at.y = 1, .a = 2}).at.y == 1 "
     "&& tag[1] == 'b');"},
    {"pointers",
     "#include <string.h>\n"
     "typedef struct { void *data; double *items; } holder;\n"
     "static inline void *pass(void *p) { return p; }\n"
     "static inline double first(const double *p) { return *p; }\n"
     "static inline double *as_doubles(void *p) { return p; }\n"
     "static inline double sum(int n, const double a[static n], double b[restrict]) { return a[n - 1] + "
     "b[0]; }\n"
     "static inline double apply(double (*f)(const double *), void *p) { return f(p); }",
     "double pair[2] = {1, 2}; void *any = pair; double *typed = any, *other; const holder h = {any, any};\n"
     "other = h.data; _Bool is_set = any; int *none = 0, *also = NULL;\n"
     "CHECK(typed == pair && other == pair && first(any) == 1 && first(pass(pair + 1)) == 2 && "
     "as_doubles(any)[1] == 2);\n"
     "other = any + sizeof(double); any += 8; typed = memset(pair, 0, 8);\n"
     "CHECK(*other == 2 && first(any) == 2 && *typed == 0 && is_set && none == also && sum(2, pair, h.items) "
     "== 2);\n"
#ifndef SW_WITH_SYCL
     "CHECK(apply(first, any) == 2);\n"
#endif
     "CHECK(first((void *)pair + 8) == 2 && (uint8_t)typed % 8 == 0);"},
    {"generic_selection",
     "#define KIND(x) _Generic((x), int: 1, float: 2, double: 3, long double: sqrtl(2), char *: 5, default: "
     "0)\n"
     "#define ROOT(x) _Generic(x, float: sqrtf, default: sqrt)(x)\n"
     "enum { OF_DOUBLE = KIND(1.0) };",
     "const float x = 4; char text[2] = \"\"; int a = 0, b = 0;\n"
     "KNOWN(KIND(1) == 1 && KIND(x) == 2 && OF_DOUBLE == 3 && KIND('a') == 1 && KIND(a < b) == 1 && KIND(1U) "
     "== 0);\n"
     "KNOWN(sizeof ROOT(x) == 4 && __builtin_types_compatible_p(const int, int) && "
     "!__builtin_types_compatible_p(int, long));\n"
     "_Generic(x, float: a, default: b) = 3; __builtin_choose_expr(sizeof x == 8, a, b) = 4;\n"
     "CHECK(KIND(text) == 5 && ROOT(x) == 2 && a == 3 && b == 4 && _Generic(a++, int: a, default: b++) == "
     "3);"},
    {"statement_expressions",
     "#define MAX(a, b) ({ __typeof__(a) _a = (a); __auto_type _b = (b); _a > _b ? _a : _b; })\n"
     "#define SWAP(a, b) ({ typeof(a) kept = a; a = b; b = kept; })\n"
     "#define LEAVE_IF(c) ({ if (c) break; })\n"
     "static inline int larger(int a, int b) { return MAX(a, b); }",
     "int a = 1, b = 2; typeof(int[2]) pair = {3, 4}; typeof(a < b) truth = 5; typeof(*pair) *item = pair;\n"
     "CHECK(MAX(a++, MAX(b, 0.5)) == 2 && a == 2 && larger(3, 4) == 4 && truth == 5 && *item == 3);\n"
     "if (a) SWAP(a, pair[1]); else b = 0;\n"
     "for (;; b++) LEAVE_IF(b == 5);\n"
     "CHECK(a == 4 && b == 5 && ({ __label__ end; int n = 0; for (;;) if (++n == 3) goto end; end: n; }) == "
     "3);\n"
     "CHECK((a++ ?: 9) == 4 && a == 5 && (i ?: i ?: 7.5) == 7.5);"},
    {"jumps_and_declarations", "static __inline__ _Bool stepped(register _Bool b) { b++; return b; }",
     "int found = 0; auto int k = 0;\n"
     "for (k = -3; k < 300; k++) switch (k) { case -2 ... 2: found++; break; case 'a' ... 'z': found += 10; "
     "break; case 3: switch (found) { case 4 ... 5: found += 1000; } }\n"
     "goto past;\n"
     "int skipped = 1; found += skipped;\n"
     "past: switch (k) { case 1:; int inner = 2; found += inner; default: found++; }\n"
     "if (i) goto last;\n"
     "const double half = 0.5, pair[2] = {half, 2}, *second = pair + 1; CHECK(pair[0] * *second == 1);\n"
     "last:;\n"
     "for (int n = 0; n < 1; n++) { int n = 5; found += n; }\n"
     "int _Alignas(16) aligned = 0; _Alignas(double) char bytes[8] = \"\"; const int size = 2; int "
     "sized[size * 2];\n"
     "CHECK(found == 1271 && (uintptr_t)&aligned % 16 == 0 && (uintptr_t)bytes % 8 == 0 && sizeof sized == "
     "16);\n"
     "CHECK(stepped(1) == 1 && __func__[0] && __extension__ 1);"},
    {"constants_from_constants",
     "typedef double real; static const real DX = 0.5; static const float HALF = 0.1, *const PLACE = &HALF;\n"
     "static const double DT = DX * DX / 4, TABLE[2] = {DT, 2 * HALF};",
     "const double local = 1.5; static const double LATER = local + DT;\n"
     "CHECK(DT == 0.0625 && TABLE[i] == DT && TABLE[i + 1] == 0.2F && *PLACE == 0.1F);\n"
     "CHECK(LATER == 1.5625);"},
    {"sums_of_rare_types", "",
     "bool any = false; SW_FOR(k, 0, 20, SW_SUM_OF(any)) any += k > i;\n"
     "CHECK(*(const uint8_t *)&any == 1);\n"
#ifndef SW_WITH_SYCL
     "__int128 sum = 0, least = 0; unsigned __int128 most = 0;\n"
     "SW_FOR(k, 0, 20, SW_SUM_OF(sum), SW_MIN_OF(least), SW_MAX_OF(most)) {\n"
     "    const __int128 term = (__int128)k << 70; sum += term; least = -term; most = term; }\n"
     "CHECK(sum >> 70 == 190 && least / ((__int128)1 << 70) == -19 && most >> 70 == 19);"
#endif
    },
    {"builtins",
     "#include <ctype.h>\n"
     "#include <string.h>\n"
     "enum { BITS = __builtin_ctz(8) + __builtin_popcount(7) };",
     "const unsigned long one = 1 + i; int n = 0; uint8_t byte = 0; uint64_t wide = 0; char text[8] = \"b1 "
     "c\";\n"
     "CHECK(BITS == 6 && __builtin_clzl(one) == 63 && __builtin_parityll(one) && __builtin_ffs(8) == 4 && "
     "__builtin_clrsb(-one) == 31);\n"
     "CHECK(__builtin_bswap32(one) == 1 << 24 && __builtin_bswap64(one) == one << 56 && "
     "__builtin_expect(one, 1));\n"
     "CHECK(__builtin_add_overflow(INT_MAX, one, &n) && n == INT_MIN && __builtin_sub_overflow(0, one, "
     "&byte) && byte == 255);\n"
     "CHECK(__builtin_mul_overflow(-one, -one, &wide) && wide == 1 && !__builtin_smul_overflow(-3, 4, &n) && "
     "n == -12);\n"
     "CHECK(__builtin_sqrt(4 * one) == 2 && __builtin_fabsf(-1) == 1 && __builtin_powi(2 * one, -2) == "
     "0.25);\n"
#ifndef SW_WITH_SYCL
     "CHECK((uint64_t)(((unsigned __int128)-one * 6) >> 64) == 5);\n"
#endif
     "CHECK(div(7, 2).rem == 1 && llabs(-3) == 3);\n"
     "__builtin_prefetch(text); __builtin_memcpy(&n, &one, sizeof n); memmove(text + 1, text, 5);\n"
     "CHECK(n == 1 && strlen(text) == 5 && !strcmp(text, \"bb1 c\") && memcmp(text, \"bc\", 2) < 0 && "
     "strchr(text, ' ') == text + 3);\n"
     "CHECK(isdigit(text[2]) && isspace(text[3]) && !isupper(text[0]) && toupper(text[4]) == 'C' && "
     "ispunct('!' + i));\n"
     "failed[i] = 4; int32_t expected = 7;\n"
     "CHECK(__atomic_fetch_or(&failed[i], 3, __ATOMIC_RELAXED) == 4 && "
     "__atomic_compare_exchange_n(&failed[i], &expected, 9, 0, 5, 5));\n"
     "CHECK(__sync_add_and_fetch(&failed[i], 1) == 10 && __atomic_load_n(&failed[i], __ATOMIC_ACQUIRE) == "
     "10);"}};

static const sw_kernel *kernel_of(const example *text)
{
    char preamble[4096];
    char body[4096];
    snprintf(preamble, sizeof preamble, "%s\n%s", text->preamble, macros);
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
    FAILS(status, SW_ERROR_COMPILE, UNDEFINED("rcbrt"));
    char place[sizeof __FILE__ + 32];
    snprintf(place, sizeof place, "%s:%d: error", __FILE__, outside_a_preamble.line);
    ck_assert_ptr_nonnull(strstr(sw_last_error(), place));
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
    {"33 to 63 bits", "struct s { uint64_t low : 24, high : 40; };", ""},
    {"33 to 63 bits", "struct s { unsigned long high : 64 - 24; };", ""},
    {"result of a bit-field's ++", "struct s { unsigned n : 3; };",
     "struct s v = {0}; int m = v.n++ - 8 < 0;"},
    {"result of a bit-field's ++", "struct s { unsigned n : 3; };",
     "struct s v = {0}; int m = -1 < (v.n)--;"},
    {"member would hide", "typedef double n; struct s { char n; char bytes[sizeof(n)]; };", ""},
    {"variable-length array", "", "double w[i + 1];"},
    {"variable-length array", "static inline int at(int n, int a[][n]) { return a[0][0]; }", ""},
    {"variable-length array", "", "const int n = i; void *p = (double (*)[n])0;"},
    {"flexible or empty array", "struct s { int n, more[]; };", ""},
#ifndef __clang__
    {"static table", "static const double roots[] = {sqrt(2.0)};", ""},
#endif
    {"computed goto", "", "goto *&&end; end:;"},
    {"assembly", "", "__asm__(\"\");"},
    {"extern variable", "", "extern int signgam;"},
    {"alloca", "", "void *p = alloca(i);"},
    {"atomic", "", "_Atomic int n;"},
    {"jump out of a statement expression", "", "int n = ({ if (i) return; 1; });"},
#ifndef __clang__
    {"nested function", "", "int twice(int n) { return 2 * n; }"},
#endif
    {"designator", "", "int a[] = {[sizeof(int)] = 1};"}};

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
