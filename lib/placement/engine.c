#include "lib/placement/engine.h"

sw_engine sw_the_engine;
