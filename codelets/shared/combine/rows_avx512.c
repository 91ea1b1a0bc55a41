#include "codelets/base/isa.h"

#ifdef __x86_64__
#define ROW_TABLE sw_rows_avx512
#define ROW_TARGET SW_TARGET_AVX512
#include "codelets/shared/combine/rows.inc"
#endif
