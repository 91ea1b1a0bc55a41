#include "codelets/base/fp_environment.h"
#include "lib/operations/combiner.h"
#include "lib/private/private.h"

typedef void combine_function(const sw_ranking *ranking, void *into, const void *from, size_t count);

#define DEFINE(name, kind, type, size_class)                                                                 \
    static void name(const sw_ranking *ranking, void *into, const void *from, size_t count)                  \
    {                                                                                                        \
        for (size_t i = 0; i < count; i++) {                                                                 \
            const type a = ((const type *)into)[i];                                                          \
            const type b = ((const type *)from)[i];                                                          \
            ((type *)into)[i] = SW_COMBINE(kind, type, *ranking, a, b);                                      \
        }                                                                                                    \
    }
SW_EACH_COMBINER(DEFINE)

void sw_private_combine(void *into, const void *from, size_t count, sw_scalar scalar, sw_reduction reduction)
{
    SW_DEFAULT_FP_ENVIRONMENT();
#define ENTRY(name, kind, type, size_class) [kind][size_class] = (name),
    static combine_function *const functions[SW_COMBINER_KINDS][SW_SIZE_CLASSES] = {SW_EACH_COMBINER(ENTRY)};
    const sw_view view = {.scalar = scalar,
                          .scalar_size = sw_scalar_size(scalar),
                          .flags = scalar <= SW_I64 ? SW_VIEW_SIGNED : 0};
    const sw_combiner combiner = sw_combiner_of(&view, reduction);
    functions[combiner.kind][sw_size_class(combiner.size)](&combiner.ranking, into, from, count);
}
