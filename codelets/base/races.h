/* What ThreadSanitizer must be told. In other builds these do nothing. */
#ifndef SW_BASE_RACES_H
#define SW_BASE_RACES_H

#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
void AnnotateIgnoreWritesBegin(const char *file, int line);
void AnnotateIgnoreWritesEnd(const char *file, int line);
/* libgomp and StarPU hand work to other threads in ways that it cannot see. */
#define SW_HAND_OVER(token) __tsan_release(token)
#define SW_TAKE_OVER(token) __tsan_acquire(token)
#define SW_UNWATCHED __attribute__((no_sanitize("thread")))
/* Nor can it see the spin lock that StarPU takes on an array around each use, transfer and eviction. */
#define SW_PASS_THROUGH(contents) ((contents) ? __tsan_acquire(contents), __tsan_release(contents) : (void)0)
/* Threads may write the same bytes to the same place. */
#define SW_SAME_WRITES_BEGIN(may) ((may) ? AnnotateIgnoreWritesBegin(__FILE__, __LINE__) : (void)0)
#define SW_SAME_WRITES_END(may) ((may) ? AnnotateIgnoreWritesEnd(__FILE__, __LINE__) : (void)0)
#else
#define SW_HAND_OVER(token) (void)(token)
#define SW_TAKE_OVER(token) (void)(token)
#define SW_UNWATCHED
#define SW_PASS_THROUGH(contents) (void)0
#define SW_SAME_WRITES_BEGIN(may) (void)0
#define SW_SAME_WRITES_END(may) (void)0
#endif

#endif
