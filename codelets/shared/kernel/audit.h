/* Under SW_CHECK=1: following what a kernel writes on a CPU, to find the SW_OUT items that it leaves
 * unwritten and the items that two iterations write. The whole step runs on the calling thread. */
#ifndef SW_CODELETS_KERNEL_AUDIT_H
#define SW_CODELETS_KERNEL_AUDIT_H

#include "codelets/shared/kernel/call.h"

/* These do nothing for a kernel that is not audited. */
void sw_audit_begin(const sw_call *call, const sw_step *step);
void sw_audit_end(void);

/* The checked kernel calls it for each assignment, with a place in bytes from the array's start. A size of 0
 * says that the item there should be written by the end. */
void sw_audit_note_write(int parameter, uint64_t position, uint64_t offset, uint64_t size);

#endif
