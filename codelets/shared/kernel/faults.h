/* The targets of the faults that checks of a kernel's subscripts report. This header is C and NVRTC source
 * alike. */
#ifndef SW_CODELETS_KERNEL_FAULTS_H
#define SW_CODELETS_KERNEL_FAULTS_H

/* A target is SW_FAULT_ARRAY() plus one of these, or plus an axis of SW_AT. An axis's value counts from the
 * shape's first. */
enum {
    SW_FAULT_LENGTH = 3, /* the value is a plain subscript */
    SW_FAULT_PART,       /* the value is a subscript into an item that is an array */
    SW_FAULT_UNWRITTEN,  /* the value is the item's number, here and in the next */
    SW_FAULT_WRITTEN_TWICE,
    SW_FAULT_NO_MEMORY,
    SW_FAULT_KINDS = 8
};

#define SW_FAULT_ARRAY(parameter, is_setter) ((((parameter) + 1U) * 2U + (is_setter)) * SW_FAULT_KINDS)
#define SW_FAULT_PARAMETER(target) ((int)((target) / SW_FAULT_KINDS / 2) - 1)
#define SW_FAULT_IS_OF_SETTER(target) ((target) / SW_FAULT_KINDS % 2)

#endif
