/* SPDX-License-Identifier: MIT */
/* After dlclose, another library may come to the same addresses. Only the shared runtime has this.
 */
#include "collectors/runtime/runtime.h"

#include <dlfcn.h>
#include <string.h>

EXPORTED int dlclose(void *handle)
{
    int (*real_dlclose)(void *) = NULL;
    void *symbol = dlsym(RTLD_NEXT, "dlclose");
    memcpy(&real_dlclose, &symbol, sizeof(symbol));
    const int result = real_dlclose ? real_dlclose(handle) : -1;
    if (this_process.plan) {
        selection_forget_all();
        recorders_forget_edges();
    }
    return result;
}
