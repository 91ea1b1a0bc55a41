#include "lib/runtime/read.h"

#include "lib/base/closed.h"
#include "lib/operations/value.h"

#include <starweave/move.h>

sw_status sw_array_read_typed_(sw_array *array, size_t first, size_t count, void *items,
                               sw_pointee_ items_type)
{
    static const char function[] = "sw_array_read";
    if (!array)
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s: array is NULL", function);
    SW_REQUIRE_OPEN_IN(function, SW_CALL_USES);
    SW_TRY(sw_check_items(function, items, items_type, array, count));
    return sw_read_items(function, array, first, count, items);
}

sw_status(sw_array_read)(sw_array *array, size_t first, size_t count, void *items)
{
    return sw_array_read_typed_(array, first, count, items, sw_unknown_pointee);
}
