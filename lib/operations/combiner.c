#include "lib/operations/combiner.h"

void sw_op_expect_reduction(sw_op *op, sw_reduction reduction, bool may_count)
{
    if (reduction < SW_SUM || reduction > SW_SUM_EXACT)
        sw_op_refuse(op, SW_ERROR_ARGUMENT, "%d is not a reduction", (int)reduction);
    else if (reduction == SW_COUNT_NONZERO && !may_count)
        sw_op_refuse(op, SW_ERROR_ARGUMENT, "SW_COUNT_NONZERO is for sw_reduce and sw_reduce_blocks only");
    else if (reduction == SW_SUM_EXACT && !may_count)
        sw_op_refuse(op, SW_ERROR_ARGUMENT,
                     "SW_SUM_EXACT is for sw_reduce, sw_reduce_blocks, SW_REDUCE and sw_mpi_reduce only");
    else if (reduction >= SW_MINLOC && !may_count)
        sw_op_refuse(op, SW_ERROR_ARGUMENT,
                     "SW_MINLOC and SW_MAXLOC are for sw_reduce, sw_reduce_blocks and SW_REDUCE only");
}
