/** @file
 * The error contract. A call that can fail returns a status, and leaves its cause in sw_last_error().
 * What shows at submission is refused there, and nothing changes. What shows only when an operation runs
 * comes back from the next wait on its queue, and from any acquire of its results.
 */
#ifndef STARWEAVE_STATUS_H
#define STARWEAVE_STATUS_H

#include <starweave/types.h>

SW_BEGIN_DECLS

/** The kind of a failure. Later releases may add kinds. */
typedef enum sw_status {
    SW_OK = 0,
    SW_ERROR_ARGUMENT,    /**< A null, unknown or out-of-range argument. */
    SW_ERROR_TYPE,        /**< An array's scalar or width does not suit the operation. */
    SW_ERROR_LENGTH,      /**< Live lengths that must agree do not. */
    SW_ERROR_INDEX,       /**< An index lies outside the array that it points into. */
    SW_ERROR_CAPACITY,    /**< The result does not fit its destination. */
    SW_ERROR_UNWRITTEN,   /**< A source has never been written. */
    SW_ERROR_STATE,       /**< The call is not allowed now, such as a release with no acquire. */
    SW_ERROR_BUSY,        /**< A non-blocking call would have had to wait. */
    SW_ERROR_DEADLOCK,    /**< The wait could never end. */
    SW_ERROR_UNAVAILABLE, /**< This build or machine lacks what was asked for. */
    SW_ERROR_CONFLICT,    /**< The request disagrees with what the first live runner set. */
    SW_ERROR_MEMORY,      /**< Memory ran out, or an operation fits on no device. */
    SW_ERROR_DEVICE,      /**< CUDA reported a failure. */
    SW_ERROR_COMPILE,     /**< A kernel did not compile; the text has the compiler's log. */
    SW_ERROR_TASK,        /**< A user's function reported a failure. */
    SW_ERROR_IO,          /**< A file could not be read or written. */
    SW_ERROR_PEER         /**< Another MPI rank failed, or MPI did. */
} sw_status;

/** Returns from the calling function with the status of `call`, unless that is SW_OK. */
#define SW_TRY(call)                                                                                         \
    do {                                                                                                     \
        const sw_status sw_try_status = (call);                                                              \
        if (sw_try_status != SW_OK)                                                                          \
            return sw_try_status;                                                                            \
    } while (0)

/** The text of this thread's latest failed call, or "". It is valid until the thread's next failure. */
SW_API const char *sw_last_error(void);

/** Makes a copy of `text` this thread's sw_last_error(), and returns `status`. It lets a binding or a library
 * built on this one report its own failures in the same way. */
SW_API sw_status sw_set_last_error(sw_status status, const char *text);

/** The status as it is spelt in C, such as "SW_ERROR_INDEX". */
SW_API const char *sw_status_name(sw_status status);

/** The library's release, such as "0.1.0". */
SW_API const char *sw_version(void);

SW_END_DECLS
#endif
