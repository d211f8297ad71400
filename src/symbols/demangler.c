#include "symbols/demangler.h"

#include <demangle.h>

char *demangler_run(const char *mangled)
{
    return cplus_demangle_v3(mangled, DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP);
}
