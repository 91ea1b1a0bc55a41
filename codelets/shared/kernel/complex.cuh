/* C's complex numbers. Sums and products round as GCC's do, and a real operand is not made complex first. */
#ifndef SW_CODELETS_KERNEL_COMPLEX_CUH
#define SW_CODELETS_KERNEL_COMPLEX_CUH

#include "codelets/shared/kernel/c_types.cuh"

template <class Type>
concept sw_is_real = !__is_class(Type) && requires(Type x)
{
    (double)x;
};

template <class Real> struct sw_complex {
    Real re, im;

    sw_complex() = default;
    constexpr sw_complex(Real re, Real im) : re(re), im(im)
    {
    }
    template <sw_is_real Other> constexpr sw_complex(Other x) : re((Real)x), im(0)
    {
    }
    template <class Other>
    explicit(sizeof(Other) > sizeof(Real)) constexpr sw_complex(sw_complex<Other> z)
        : re((Real)z.re), im((Real)z.im)
    {
    }
    template <sw_is_real Other> explicit constexpr operator Other() const
    {
        return sw_is_same<Other, bool> ? (Other)(re != 0 || im != 0) : (Other)re;
    }
};

/* The conversions that lose something would make `?:` ambiguous, so only a value on its way has them. */
template <class Real> struct sw_any_number {
    sw_complex<Real> z;

    template <sw_is_real Other> constexpr operator Other() const
    {
        return (Other)z;
    }
    template <class Other> constexpr operator sw_complex<Other>() const
    {
        return {(Other)z.re, (Other)z.im};
    }
};

template <class Real> constexpr sw_any_number<Real> sw_converted(sw_complex<Real> z)
{
    return {z};
}

template <class Type>
concept sw_is_complex = requires(Type z)
{
    sw_complex<decltype(z.re)>(z);
};
template <class A, class B>
concept sw_has_complex = (sw_is_complex<A> && (sw_is_complex<B> || sw_is_real<B>)) ||
                         (sw_is_real<A> && sw_is_complex<B>);

template <class Type> constexpr decltype(auto) sw_real_part(Type &&z)
{
    if constexpr (sw_is_complex<sw_unreferenced<Type>>)
        return (z.re);
    else
        return (z);
}

template <class Type> constexpr decltype(auto) sw_imaginary_part(Type &&z)
{
    if constexpr (sw_is_complex<sw_unreferenced<Type>>)
        return (z.im);
    else
        return decltype(+z)(0);
}

template <class A, class B> using sw_common_real = decltype(sw_real_part(A()) + sw_real_part(B()));

template <class Real> constexpr auto sw_imaginary(Real x)
{
    return sw_complex<decltype(x + 0.0F)>(0, x);
}

template <class Real> constexpr sw_complex<Real> __builtin_complex(Real re, Real im)
{
    return {re, im};
}

template <class Real> constexpr sw_complex<Real> operator+(sw_complex<Real> z)
{
    return z;
}

template <class Real> constexpr sw_complex<Real> operator-(sw_complex<Real> z)
{
    return {-z.re, -z.im};
}

template <class Real> constexpr sw_complex<Real> operator~(sw_complex<Real> z)
{
    return {z.re, -z.im};
}

template <class A, class B>
requires sw_has_complex<A, B>
constexpr auto operator+(A a, B b)
{
    using Real = sw_common_real<A, B>;
    const sw_complex<Real> x = a, y = b;
    return sw_complex<Real>(x.re + y.re, sw_is_real<A> ? y.im : sw_is_real<B> ? x.im : x.im + y.im);
}

template <class A, class B>
requires sw_has_complex<A, B>
constexpr auto operator-(A a, B b)
{
    using Real = sw_common_real<A, B>;
    const sw_complex<Real> x = a, y = b;
    return sw_complex<Real>(x.re - y.re, sw_is_real<A> ? -y.im : sw_is_real<B> ? x.im : x.im - y.im);
}

template <class Real> bool sw_is_infinite(sw_complex<Real> z)
{
    return isinf(z.re) || isinf(z.im);
}

/* The direction of an infinite number, or a finite one without its NaNs. */
template <class Real> sw_complex<Real> sw_direction(sw_complex<Real> z)
{
    const auto part = [=](Real x) { return sw_is_infinite(z) || isnan(x) ? copysign((Real)isinf(x), x) : x; };
    return {part(z.re), part(z.im)};
}

template <class Real> sw_complex<Real> sw_infinite_product(sw_complex<Real> x, sw_complex<Real> y)
{
    const Real infinity = __builtin_bit_cast(float, 0x7F800000);
    x = sw_direction(x);
    y = sw_direction(y);
    return {infinity * (x.re * y.re - x.im * y.im), infinity * (x.re * y.im + x.im * y.re)};
}

template <class A, class B>
requires sw_has_complex<A, B>
constexpr auto operator*(A a, B b)
{
    using Complex = sw_complex<sw_common_real<A, B>>;
    const Complex x = a, y = b;
    if constexpr (sw_is_real<A>)
        return Complex(x.re * y.re, x.re * y.im);
    if constexpr (sw_is_real<B>)
        return Complex(x.re * y.re, x.im * y.re);
    const Complex z(x.re * y.re - x.im * y.im, x.re * y.im + x.im * y.re);
    return z.re != z.re && z.im != z.im && (sw_is_infinite(x) || sw_is_infinite(y))
               ? sw_infinite_product(x, y)
               : z;
}

/* Smith's method, which does not overflow on the way. */
constexpr sw_complex<double> sw_quotient(sw_complex<double> x, sw_complex<double> y)
{
    if (y.re == 0 && y.im == 0)
        return {x.re / y.re, x.im / y.re};
    const bool is_steep = (y.re < 0 ? -y.re : y.re) < (y.im < 0 ? -y.im : y.im);
    const double ratio = is_steep ? y.re / y.im : y.im / y.re;
    const double size = is_steep ? y.re * ratio + y.im : y.im * ratio + y.re;
    const sw_complex<double> z =
        is_steep ? sw_complex<double>((x.re * ratio + x.im) / size, (x.im * ratio - x.re) / size)
                 : sw_complex<double>((x.im * ratio + x.re) / size, (x.im - x.re * ratio) / size);
    if (z.re == z.re || z.im == z.im || sw_is_infinite(x) == sw_is_infinite(y))
        return z;
    return sw_is_infinite(x) ? sw_infinite_product(x, ~y) : 0.0 * (x * ~sw_direction(y));
}

template <class A, class B>
requires sw_has_complex<A, B>
constexpr auto operator/(A a, B b)
{
    using Complex = sw_complex<sw_common_real<A, B>>;
    const Complex x = a, y = b;
    return sw_is_real<B> ? Complex(x.re / y.re, x.im / y.re) : Complex(sw_quotient(x, y));
}

template <class A, class B>
requires sw_has_complex<A, B>
constexpr bool operator==(A a, B b)
{
    const sw_complex<sw_common_real<A, B>> x = a, y = b;
    return x.re == y.re && x.im == y.im;
}

#define SW_COMPLEX_ASSIGNMENT(sign)                                                                          \
    template <class A, class B>                                                                              \
    requires sw_has_complex<A, B>                                                                            \
    constexpr A &operator sign##=(A &a, B b)                                                                 \
    {                                                                                                        \
        return a = A(a sign b);                                                                              \
    }
SW_COMPLEX_ASSIGNMENT(+)
SW_COMPLEX_ASSIGNMENT(-)
SW_COMPLEX_ASSIGNMENT(*)
SW_COMPLEX_ASSIGNMENT(/)

/* The functions for floats
 * round the result for doubles. The inverse ones follow Kahan, "Branch cuts for complex elementary
 * functions". */
namespace sw_complex_math
{
template <class Z> Z csqrt(Z z)
{
    if (isinf(z.im) || (z.re == 0 && z.im == 0))
        return {fabs(z.im), z.im};
    const double larger = fmax(fabs(z.re), fabs(z.im));
    const double scale = larger > 0x1p1000 ? 0.25 : larger < 0x1p-1000 ? 0x1p100 : 1;
    const double root = sqrt((fabs(z.re) * scale + hypot(z.re * scale, z.im * scale)) / 2) / sqrt(scale);
    const double other = z.im / (2 * root);
    return z.re >= 0 ? Z(root, other) : Z(fabs(other), copysign(root, z.im));
}

template <class Z> Z cexp(Z z)
{
    const double size = exp(z.re);
    return {size * cos(z.im), z.im == 0 ? z.im : size * sin(z.im)};
}

template <class Z> Z clog(Z z)
{
    const double larger = fmax(fabs(z.re), fabs(z.im));
    const double smaller = fmin(fabs(z.re), fabs(z.im));
    const bool is_near_one = larger > 0.7 && larger < 1.25 && z.re == z.re && z.im == z.im;
    return {is_near_one ? log1p((larger - 1) * (larger + 1) + smaller * smaller) / 2 : log(hypot(z.re, z.im)),
            atan2(z.im, z.re)};
}

template <class Z> Z csinh(Z z)
{
    return {sinh(z.re) * cos(z.im), z.im == 0 ? z.im : cosh(z.re) * sin(z.im)};
}

template <class Z> Z ccosh(Z z)
{
    return {cosh(z.re) * cos(z.im), z.im == 0 ? z.im * copysign(1.0, z.re) : sinh(z.re) * sin(z.im)};
}

template <class Z> Z ctanh(Z z)
{
    const double sine = sin(z.im), cosine = cos(z.im), rise = sinh(z.re);
    if (fabs(z.re) > 40)
        return {copysign(1.0, z.re), 4 * sine * cosine * exp(-2 * fabs(z.re))};
    const double size = rise * rise + cosine * cosine;
    return {rise * cosh(z.re) / size, sine * cosine / size};
}

template <class Z> Z casin(Z z)
{
    const Z below = csqrt(1 - z), above = csqrt(1 + z);
    return {atan2(z.re, below.re * above.re - below.im * above.im),
            asinh(below.re * above.im - below.im * above.re)};
}

template <class Z> Z cacos(Z z)
{
    const Z below = csqrt(1 - z), above = csqrt(1 + z);
    return {2 * atan2(below.re, above.re), asinh(above.re * below.im - above.im * below.re)};
}

template <class Z> Z cacosh(Z z)
{
    const Z below = csqrt(z - 1), above = csqrt(z + 1);
    return {asinh(below.re * above.re + below.im * above.im), 2 * atan2(below.im, above.re)};
}

template <class Z> Z catanh(Z z)
{
    const double x = fabs(z.re), square = z.im * z.im;
    return {copysign(log1p(4 * x / ((1 - x) * (1 - x) + square)) / 4, z.re),
            atan2(2 * z.im, (1 - x) * (1 + x) - square) / 2};
}

// clang-format off
template <class Z> Z turned(Z z) { return {-z.im, z.re}; }
template <class Z> Z turned_back(Z z) { return {z.im, -z.re}; }
template <class Z> Z csin(Z z) { return turned_back(csinh(turned(z))); }
template <class Z> Z ccos(Z z) { return ccosh(turned(z)); }
template <class Z> Z ctan(Z z) { return turned_back(ctanh(turned(z))); }
template <class Z> Z casinh(Z z) { return turned_back(casin(turned(z))); }
template <class Z> Z catan(Z z) { return turned_back(catanh(turned(z))); }
template <class Z> Z conj(Z z) { return ~z; }
template <class Z> Z cproj(Z z) { return sw_is_infinite(z) ? Z(fmax(fabs(z.re), fabs(z.im)), copysign(0.0, z.im)) : z; }
template <class Z> Z cpow(Z x, Z y) { return x == 0 ? Z(y == 0) : cexp(y * clog(x)); }
}

namespace sw_c
{
#define SW_COMPLEX_FUNCTIONS(real, f)                                                                        \
    inline real sw_c_creal##f(sw_complex<real> z) { return z.re; }                                           \
    inline real sw_c_cimag##f(sw_complex<real> z) { return z.im; }                                           \
    inline real sw_c_cabs##f(sw_complex<real> z) { return hypot(z.re, z.im); }                               \
    inline real sw_c_carg##f(sw_complex<real> z) { return atan2(z.im, z.re); }                               \
    inline sw_complex<real> sw_c_cpow##f(sw_complex<real> x, sw_complex<real> y)                             \
    { return sw_complex<real>(sw_complex_math::cpow<sw_complex<double>>(x, y)); }
#define SW_COMPLEX_FUNCTION(name)                                                                            \
    inline sw_complex<double> sw_c_##name(sw_complex<double> z) { return sw_complex_math::name(z); }         \
    inline sw_complex<float> sw_c_##name##f(sw_complex<float> z) { return sw_complex<float>(sw_c_##name(z)); }
SW_COMPLEX_FUNCTIONS(double, ) SW_COMPLEX_FUNCTIONS(float, f)
SW_COMPLEX_FUNCTION(conj) SW_COMPLEX_FUNCTION(cproj) SW_COMPLEX_FUNCTION(csqrt) SW_COMPLEX_FUNCTION(cexp)
SW_COMPLEX_FUNCTION(clog) SW_COMPLEX_FUNCTION(csin) SW_COMPLEX_FUNCTION(ccos) SW_COMPLEX_FUNCTION(ctan)
SW_COMPLEX_FUNCTION(csinh) SW_COMPLEX_FUNCTION(ccosh) SW_COMPLEX_FUNCTION(ctanh) SW_COMPLEX_FUNCTION(casin)
SW_COMPLEX_FUNCTION(cacos) SW_COMPLEX_FUNCTION(catan) SW_COMPLEX_FUNCTION(casinh) SW_COMPLEX_FUNCTION(cacosh)
SW_COMPLEX_FUNCTION(catanh)
}
// clang-format on

/* <tgmath.h> calls the first of its functions that loses nothing of any argument. An integer counts as a
 * double. */

template <class Type> auto __tg_promote(Type x)
{
    if constexpr (sw_is_complex<Type> || sw_is_same<Type, float>)
        return x;
    else
        return (double)x;
}

template <class Parameter, class Argument> constexpr bool sw_holds_whole()
{
    if constexpr (sw_is_complex<Parameter> || sw_is_same<Parameter, float> || sw_is_same<Parameter, double>)
        return sw_is_same<decltype(Parameter() + __tg_promote(Argument())), Parameter>;
    else
        return true;
}

template <class... Arguments, class Result, class... Parameters>
constexpr bool sw_suits(Result (*)(Parameters...))
{
    return (sw_holds_whole<Parameters, Arguments>() && ...);
}

template <auto function, auto... others, class... Arguments>
__forceinline__ auto sw_type_generic(Arguments... arguments)
{
    if constexpr (sizeof...(others) == 0 || sw_suits<Arguments...>(function))
        return function(sw_converted(arguments)...);
    else
        return sw_type_generic<others...>(arguments...);
}

#endif
