/* Turns each line of an ABI record into something that compiles and links only while that line holds. */
#ifndef SW_TESTS_ABI_FACTS_H
#define SW_TESTS_ABI_FACTS_H

#include <stddef.h>

#define HAS_TYPE(thing, ...) __builtin_types_compatible_p(__typeof__(thing) *, __typeof__(__VA_ARGS__) *)

#define CONSTANT(name, value) _Static_assert(name == value, #name " has another value");

#define LAYOUT(name, size, alignment)                                                                        \
    _Static_assert(sizeof(name) == size && _Alignof(name) == alignment, #name " has another size");

#define FIELD(name, field, offset, ...)                                                                      \
    _Static_assert(offsetof(name, field) == offset, #name "." #field " has moved");                          \
    _Static_assert(HAS_TYPE(((name *)0)->field, __VA_ARGS__), #name "." #field " has another type");

#define FUNCTION_TYPE(name, ...) _Static_assert(HAS_TYPE(name, __VA_ARGS__), #name " has another signature");

#define FUNCTION(name, ...)                                                                                  \
    FUNCTION_TYPE(name, __VA_ARGS__)                                                                         \
    __typeof__(name) *const use_of_##name = name;

#endif
