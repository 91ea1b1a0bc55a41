#include "codelets/fusion/fusion.h"

sw_fusion_mode sw_fusing;
