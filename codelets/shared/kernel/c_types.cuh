/* C's rules for types and lifetimes, where C++ has others. lib/jit/translate.c writes the uses. */
#ifndef SW_CODELETS_KERNEL_C_TYPES_CUH
#define SW_CODELETS_KERNEL_C_TYPES_CUH

#include "codelets/base/step.h"

template <class A, class B> constexpr bool sw_is_same = false;
template <class Type> constexpr bool sw_is_same<Type, Type> = true;
template <class A, class B> constexpr bool sw_is_compatible = sw_is_same<const volatile A, const volatile B>;
template <class Item, size_t size> constexpr bool sw_is_compatible<Item[], Item[size]> = true;
template <class Item, size_t size> constexpr bool sw_is_compatible<Item[size], Item[]> = true;

template <class Type> struct sw_referent {
    using type = Type;
};

template <class Type> struct sw_referent<Type &> {
    using type = Type;
};

template <class Type> struct sw_referent<Type &&> {
    using type = Type;
};

template <class Type> using sw_unreferenced = typename sw_referent<Type>::type;

template <size_t bytes, bool is_signed> struct sw_integer;
#define SW_INTEGER(integer)                                                                                  \
    template <> struct sw_integer<sizeof(integer), (integer(-1) < 0)> {                                      \
        using type = integer;                                                                                \
    };
// clang-format off
SW_INTEGER(int8_t) SW_INTEGER(int16_t) SW_INTEGER(int32_t) SW_INTEGER(int64_t)
SW_INTEGER(uint8_t) SW_INTEGER(uint16_t) SW_INTEGER(uint32_t) SW_INTEGER(uint64_t)

template <size_t count> constexpr bool sw_any(const bool (&flags)[count])
// clang-format on
{
    for (const bool flag : flags)
        if (flag)
            return true;
    return false;
}

/* An enumeration's constant is an int. GCC gives one that does not fit the type `Wide`. */
template <auto value, class Wide = decltype(value)> constexpr auto sw_enumerator()
{
    if constexpr (value < 0 ? (long)value >= -0x80000000L : (unsigned long)value <= 0x7FFFFFFF)
        return (int)value;
    else
        return (Wide)value;
}

template <class Type> constexpr Type sw_decayed(Type value)
{
    return value;
}

template <class Type> constexpr auto sw_promoted(Type value)
{
    if constexpr (requires { +value; } && !__is_class(Type))
        return +value;
    else
        return value;
}

/* A pointer on its way to a variable or parameter, of whatever type. */
template <class Pointee> struct sw_any_pointer {
    Pointee *pointer;

    template <class Other> constexpr operator Other *() const
    {
        return (Other *)pointer;
    }

    template <class Flag>
    requires sw_is_same<Flag, bool>
    constexpr operator Flag() const
    {
        return pointer != nullptr;
    }
};

template <class Type> constexpr Type sw_converted(Type value)
{
    return value;
}

template <class Pointee> constexpr sw_any_pointer<Pointee> sw_converted(Pointee *pointer)
{
    return {pointer};
}

struct sw_stepped_flag {
    bool &flag;

    // clang-format off
    bool operator++() { return flag = true; }
    bool operator--() { return flag = !flag; }
    bool operator++(int) { const bool old = flag; ++*this; return old; }
    bool operator--(int) { return !--*this; }
};

inline sw_stepped_flag sw_steppable(bool &flag) { return {flag}; }
inline char *&sw_steppable(const void *const &pointer) { return (char *&)pointer; }
inline char *&sw_steppable(void *const &pointer) { return (char *&)pointer; }
// clang-format on

template <size_t size> constexpr char sw_character(const char (&string)[size], size_t at)
{
    return at < size ? string[at] : 0;
}

/* What a switch looks for: the value, or the first of the range that holds it. */
template <class Integer> constexpr Integer sw_case_of(Integer value)
{
    return value;
}

template <class Integer, class First, class Last, class... Others>
constexpr Integer sw_case_of(Integer value, First first, Last last, Others... others)
{
    return (Integer)first <= value && value <= (Integer)last ? (Integer)first : sw_case_of(value, others...);
}

/* Where a compound literal lives. It has no constructor, so a `case` or a `goto` may jump past it. */
template <class Type, size_t most_items> struct sw_storage {
    alignas(Type) char bytes[sizeof(Type)];

    template <class Value> __forceinline__ Value &hold(Value &&value)
    {
        static_assert(sizeof value <= sizeof bytes);
        memcpy(bytes, (const void *)&value, sizeof value);
        return *reinterpret_cast<Value *>(bytes);
    }
};

template <class Item, size_t most_items>
struct sw_storage<Item[], most_items> : sw_storage<Item[most_items], most_items> {
};

#endif
