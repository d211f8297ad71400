/* SPDX-License-Identifier: MIT */
/* Calls to libc that we must hear of, and pass on. Only the shared runtime can stand before them.
 */
#undef _FORTIFY_SOURCE /* it would rename the very functions that are defined here */
#include "collectors/runtime/runtime.h"

#include <dlfcn.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

static void find_next(void *function, const char *name)
{
    void *symbol = dlsym(RTLD_NEXT, name);
    if (!symbol)
        abort();
    memcpy(function, &symbol, sizeof(symbol));
}

/* Another library may come to the same addresses. */
EXPORTED int dlclose(void *handle)
{
    int (*next)(void *) = NULL;
    find_next(&next, "dlclose");
    const int result = next(handle);
    if (this_process.plan) {
        selection_forget_all();
        recorders_forget_edges();
    }
    return result;
}

/* Elsewhere, the calls that a jump skips are found later, from the stack alone. */
#if defined(__x86_64__) && defined(__GLIBC__)

typedef void jump_fn(struct __jmp_buf_tag *, int);
static jump_fn *next_siglongjmp, *next_checked_longjmp;

/* Beforehand, since a signal handler may jump, and may not call dlsym. */
__attribute__((constructor(101))) static void find_jumps(void)
{
    find_next(&next_siglongjmp, "siglongjmp");
    find_next(&next_checked_longjmp, "__longjmp_chk");
}

/* glibc keeps the stack pointer in the seventh word, mixed with a guard and rotated. */
static uintptr_t stack_of(const struct __jmp_buf_tag *target)
{
    const uintptr_t mixed = (uintptr_t)target->__jmpbuf[6];
    uintptr_t guard = 0;
    __asm__("mov %%fs:0x30, %0" : "=r"(guard));
    return (mixed >> 17 | mixed << 47) ^ guard;
}

static _Noreturn void jump(jump_fn *const *next, struct __jmp_buf_tag *target, int value)
{
    if (!this_thread.busy) {
        this_thread.busy = THREAD_OFF;
        unwind_to_stack(stack_of(target));
        this_thread.busy = 0;
    }
    if (!*next)
        find_jumps();
    (*next)(target, value);
    abort();
}

/* NOLINTBEGIN(*reserved-identifier*,cert-dcl*,*parameter-name*): these are libc's */
EXPORTED _Noreturn void __longjmp_chk(jmp_buf target, int value);

/* In glibc these three are one function. */
EXPORTED void longjmp(jmp_buf target, int value)
{
    jump(&next_siglongjmp, target, value);
}

EXPORTED void _longjmp(jmp_buf target, int value)
{
    jump(&next_siglongjmp, target, value);
}

EXPORTED void siglongjmp(sigjmp_buf target, int value)
{
    jump(&next_siglongjmp, target, value);
}

EXPORTED void __longjmp_chk(jmp_buf target, int value)
{
    jump(&next_checked_longjmp, target, value);
}
/* NOLINTEND(*reserved-identifier*,cert-dcl*,*parameter-name*) */

#endif
