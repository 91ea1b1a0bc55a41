/* A kernel's arguments, as a GPU thread holds them. Generated code derives a type from sw_site, with one
 * member for each parameter. */
#ifndef SW_CODELETS_KERNEL_BOUND_CUH
#define SW_CODELETS_KERNEL_BOUND_CUH

#include "codelets/gpu/cuda/device.cuh"
#include "codelets/shared/kernel/call.h"

/* Lets a type such as `double[3]` stand before a name. */
template <class Type> using sw_same = Type;

/* How a body gets a value. An array is a pointer, as it is among the host function's parameters. */
template <class Value> struct sw_passed {
    using type = const Value &;
};

template <class Item, size_t width> struct sw_passed<Item[width]> {
    using type = const Item *;
};

struct sw_site {
    const sw_view *views;
    const char *values;
    uint64_t count;

    __forceinline__ sw_site(const sw_view *views, const void *values, uint64_t count)
        : views(views), values(static_cast<const char *>(values)), count(count)
    {
    }

    __forceinline__ sw_site(const sw_step *step, sw_call call)
        : sw_site(sw_views(step) + call.first_view,
                  static_cast<const char *>(sw_values(step)) + call.values_offset, step->count)
    {
    }
};

template <class Item> struct sw_bound_array {
    void *address;
    int64_t length;

    __forceinline__ sw_bound_array(const sw_view &view, uint64_t count)
        : address(view.data), length(sw_bound_length(&view, count))
    {
    }

    __forceinline__ Item *get() const
    {
        // An address that came from memory would otherwise take the slower generic loads and stores.
        __builtin_assume(__isGlobal(address));
        return static_cast<Item *>(address);
    }
};

/* A large value stays in the step: a variable subscript would send a copy of it to local memory. */
template <class Value, bool small = sizeof(Value) <= 16> struct sw_bound_value {
    const Value *address;

    __forceinline__ sw_bound_value(const char *at) : address(reinterpret_cast<const Value *>(at))
    {
    }

    __forceinline__ const Value &get() const
    {
        return *address;
    }
};

template <class Value> struct sw_bound_value<Value, true> {
    struct box {
        Value value;
    } copy;

    __forceinline__ sw_bound_value(const char *at) : copy(*reinterpret_cast<const box *>(at))
    {
    }

    __forceinline__ const Value &get() const
    {
        return copy.value;
    }
};

#endif
