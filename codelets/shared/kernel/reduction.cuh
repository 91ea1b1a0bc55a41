/* A kernel's reductions, as types. They give the bits of codelets/shared/combine's combiners. */
#ifndef SW_CODELETS_KERNEL_REDUCTION_CUH
#define SW_CODELETS_KERNEL_REDUCTION_CUH

#include "codelets/shared/combine/ranking.h"

/* C text sees the names with a prefix. */
#define SW_LOCATION(prefix)                                                                                  \
    struct prefix##sw_location {                                                                             \
        union {                                                                                              \
            double prefix##f64;                                                                              \
            float prefix##f32;                                                                               \
            int64_t prefix##i64;                                                                             \
            int32_t prefix##i32;                                                                             \
            int16_t prefix##i16;                                                                             \
            int8_t prefix##i8;                                                                               \
            uint64_t prefix##u64;                                                                            \
            uint32_t prefix##u32;                                                                            \
            uint16_t prefix##u16;                                                                            \
            uint8_t prefix##u8;                                                                              \
        } prefix##value;                                                                                     \
        int64_t prefix##position;                                                                            \
    };
SW_LOCATION()
SW_LOCATION(sw_c_)

/* Each of the next three is a subtree's result for one scalar. `nothing` is the bits that no items give. */

/* `Scalar` is a float, a double or unsigned. */
template <class Scalar> struct sw_sum {
    using scalar = Scalar;
    static constexpr uint64_t nothing = 0;
    decltype(Scalar() + 0U) total;

    static __forceinline__ sw_sum neutral()
    {
        return {Scalar(-0.0F)};
    }

    static __forceinline__ sw_sum of(Scalar value, uint64_t)
    {
        return {value};
    }

    __forceinline__ sw_sum operator+(sw_sum other) const
    {
        return {total + other.total};
    }

    __forceinline__ void store(const sw_view &view, unsigned component, bool is_empty) const
    {
        Scalar result = is_empty ? 0 : total;
        if constexpr (Scalar(0.5) != 0 && sizeof(Scalar) == 4)
            result = result == result ? result : __int_as_float(0x7FC00000);
        else if constexpr (Scalar(0.5) != 0)
            result = result == result ? result : __longlong_as_double(0x7FF8000000000000);
        static_cast<Scalar *>(view.data)[component] = result;
    }
};

/* `Bits` is unsigned. */
template <class Bits, uint64_t flip, uint64_t negative_flip, uint64_t shift, uint64_t bits_of_nothing>
struct sw_least {
    using scalar = Bits;
    static constexpr sw_ranking ranking = {flip, negative_flip, shift};
    static constexpr uint64_t nothing = bits_of_nothing;
    decltype(Bits() + 0U) rank;

    static __forceinline__ sw_least neutral()
    {
        return {Bits(~0UL)};
    }

    static __forceinline__ sw_least of(Bits bits, uint64_t)
    {
        return {SW_RANK(Bits, ranking, bits)};
    }

    __forceinline__ sw_least operator+(sw_least other) const
    {
        return other.rank < rank ? other : *this;
    }

    __forceinline__ void store(const sw_view &view, unsigned component, bool is_empty) const
    {
        static_cast<Bits *>(view.data)[component] = is_empty ? Bits(nothing) : SW_UNRANK(Bits, ranking, rank);
    }
};

template <class Bits, uint64_t flip, uint64_t negative_flip, uint64_t shift, uint64_t bits_of_nothing>
struct sw_located {
    using scalar = Bits;
    static constexpr sw_ranking ranking = {flip, negative_flip, shift};
    static constexpr uint64_t nothing = bits_of_nothing;
    uint64_t rank;
    uint64_t position;

    static __forceinline__ sw_located neutral()
    {
        return {~0UL, ~0UL};
    }

    static __forceinline__ sw_located of(Bits bits, uint64_t position)
    {
        return {SW_RANK(Bits, ranking, bits), position};
    }

    __forceinline__ sw_located operator+(sw_located other) const
    {
        return other.rank < rank || (other.rank == rank && other.position < position) ? other : *this;
    }

    __forceinline__ void store(const sw_view &view, unsigned component, bool is_empty) const
    {
        sw_location &result = static_cast<sw_location *>(view.data)[component];
        result.value.u64 = is_empty ? nothing : SW_UNRANK(Bits, ranking, rank);
        result.position = position + sw_index_base(&view);
    }
};

/* An exact sum's place in the tree, which has nothing to do for it; see codelets/loop/exact.cuh. */
template <class Scalar> struct sw_exact {
    using scalar = Scalar;
    static constexpr uint64_t nothing = 0;
    unsigned unused;

    static __forceinline__ sw_exact neutral()
    {
        return {};
    }

    static __forceinline__ sw_exact of(Scalar, uint64_t)
    {
        return {};
    }

    __forceinline__ sw_exact operator+(sw_exact) const
    {
        return {};
    }

    __forceinline__ void store(const sw_view &, unsigned, bool) const
    {
    }
};

template <class Part> constexpr bool sw_is_exact = false;
template <class Scalar> constexpr bool sw_is_exact<sw_exact<Scalar>> = true;

/* The end of a list of reductions. */
struct sw_no_reduction {
    static constexpr bool exists = false;

    struct result {
        static __forceinline__ result neutral()
        {
            return {};
        }

        __forceinline__ result operator+(result) const
        {
            return {};
        }

        __forceinline__ void store(const sw_view *, bool) const
        {
        }
    };

    __forceinline__ result at(uint64_t) const
    {
        return {};
    }
};

/* An iteration's contributions to one reduction, which goes to view number `view`, and to the rest. */
template <class Item, class Part, unsigned view, class Rest> struct sw_reduction {
    using scalar = typename Part::scalar;
    static constexpr bool exists = true;
    static constexpr unsigned width = sizeof(Item) / sizeof(scalar);
    Item item;
    Rest rest;

    struct result : Rest::result {
        Part parts[width];

        template <class Make> static __forceinline__ result made(const typename Rest::result &rest, Make make)
        {
            result all = {rest};
#pragma unroll
            for (unsigned c = 0; c < width; c++)
                all.parts[c] = make(c);
            return all;
        }

        static __forceinline__ result neutral()
        {
            return made(Rest::result::neutral(), [](unsigned) { return Part::neutral(); });
        }

        __forceinline__ result operator+(const result &other) const
        {
            return made(Rest::result::operator+(other),
                        [&](unsigned c) { return parts[c] + other.parts[c]; });
        }

        __forceinline__ void store(const sw_view *views, bool is_empty) const
        {
            Rest::result::store(views, is_empty);
#pragma unroll
            for (unsigned c = 0; c < width; c++)
                parts[c].store(views[view], c, is_empty);
        }
    };

    __forceinline__ sw_reduction()
    {
        const uint64_t bits = Part::nothing;
#pragma unroll
        for (unsigned c = 0; c < width; c++)
            memcpy(reinterpret_cast<scalar *>(&item) + c, &bits, sizeof(scalar));
    }

    __forceinline__ result at(uint64_t position) const
    {
        return result::made(rest.at(position), [&](unsigned c) {
            scalar value;
            memcpy(&value, reinterpret_cast<const scalar *>(&item) + c, sizeof value);
            return Part::of(value, position);
        });
    }
};

#endif
