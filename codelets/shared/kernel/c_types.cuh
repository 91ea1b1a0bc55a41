/* C's rules for types and lifetimes, where C++ has others. lib/jit/translate.c writes the uses. */
#ifndef SW_CODELETS_KERNEL_C_TYPES_CUH
#define SW_CODELETS_KERNEL_C_TYPES_CUH

#include "codelets/base/step.h"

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
    if constexpr (requires { +value; })
        return +value;
    else
        return value;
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
