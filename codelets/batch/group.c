#include "codelets/batch/group.h"

/* The job's own steps have the kernels. */
SW_CODELET(group, .stands_alone = true);
