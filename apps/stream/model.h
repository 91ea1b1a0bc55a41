/* The numbers of `starweave stream`. A step multiplies `a` by s (2 + s), which is just under 1 for this s. */
#ifndef SW_APPS_STREAM_MODEL_H
#define SW_APPS_STREAM_MODEL_H

#define STREAM_SCALAR 0.4142
#define STREAM_FIRST(i) (1 + (double)((i) % 61) / 64)

#endif
