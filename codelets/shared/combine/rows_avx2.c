#include "codelets/base/isa.h"

#ifdef __x86_64__
#define ROW_TABLE sw_rows_avx2
#define ROW_TARGET SW_TARGET_AVX2
#include "codelets/shared/combine/rows.inc"
#endif
