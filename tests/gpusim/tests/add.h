/* The PTX of `add(int *target, int amount)`, for tests that need a kernel but not NVRTC. */
#ifndef GPUSIM_TESTS_ADD_H
#define GPUSIM_TESTS_ADD_H

#define ADD_PTX_WITH(target, instruction)                                                                    \
    ".version 7.0\n.target " target "\n.address_size 64\n"                                                   \
    ".visible .entry add(.param .u64 target, .param .u32 amount) {\n"                                        \
    ".reg .b64 %address; .reg .b32 %r<2>;\n"                                                                 \
    "ld.param.u64 %address, [target]; ld.param.u32 %r0, [amount]; ld.global.u32 %r1, "                       \
    "[%address];\n" instruction "\nst.global.u32 [%address], %r1; ret; }\n"

#define ADD_PTX ADD_PTX_WITH("sm_75", "add.s32 %r1, %r1, %r0;")

#endif
