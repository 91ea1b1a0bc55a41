#include "codelets/base/isa.h"

#define ROW_TABLE sw_rows_portable
#define ROW_TARGET
#include "codelets/shared/combine/rows.inc"

const sw_row_kernels *sw_row_kernels_for(const sw_combiner *combiner)
{
    static const sw_row_table *const tables[] =
        SW_ISA_TABLE(&sw_rows_portable, &sw_rows_avx2, &sw_rows_avx512);
    return &(*tables[sw_isa_level])[combiner->kind][sw_size_class(combiner->size)];
}
