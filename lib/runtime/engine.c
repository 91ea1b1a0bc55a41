#include "lib/runtime/engine.h"

sw_engine sw_the_engine;
