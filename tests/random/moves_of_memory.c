#include "tests/random/world.h"

MOVE(prefetch)
{
    OK(sw_prefetch(on, world_any()->array, have_gpu() && random_below(2) ? 0 : SW_HOST));
}
