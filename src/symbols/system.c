#include "symbols/system.h"

#include "util/text.h"

/* The last two are where clang's `/bin/../lib` leads when /bin is a link to /usr/bin. */
static const char *const system_folders[] = {
    "/usr/include/", "/usr/lib/", "/usr/lib64/", "/usr/local/include/", "/include/", "/lib/", NULL,
};

static const char *const system_prefixes[] = {
    /* the standard library */
    "std::",
    "__gnu_cxx::",
    "__gnu_debug::",
    "__gnu_pbds::",
    "__gnu_parallel::",
    "__cxxabiv1::",
    "__pstl::",
    "__gthread_",
    "__cxa_",
    "__libc_",
    "_Unwind_",
    /* made by the compiler */
    "_GLOBAL__",
    "__static_initialization_and_destruction_",
    "__cxx_global_",
    "__tcf_",
    "__do_global_",
    "__x86.get_pc_thunk.",
    "__cyg_profile_func_",
    "_sub_I_",
    "_sub_D_",
    "non-virtual thunk to ",
    "virtual thunk to ",
    "covariant return thunk to ",
    "TLS init function for ",
    "TLS wrapper function for ",
    NULL,
};

static const char *const system_names[] = {
    "_start",
    "_init",
    "_fini",
    "frame_dummy",
    "register_tm_clones",
    "deregister_tm_clones",
    "call_weak_fn",
    "_dl_relocate_static_pie",
    "__clang_call_terminate",
    "__tls_init",
    "atexit",
    "operator new(unsigned long, void*)",
    "operator new[](unsigned long, void*)",
    "operator new(unsigned int, void*)",
    "operator new[](unsigned int, void*)",
    "operator delete(void*, void*)",
    "operator delete[](void*, void*)",
    NULL,
};

/* A compiler that is newer than our demangler has names that stay mangled. */
static bool is_mangled_system(const char *name)
{
    static const char *const scopes[] = {"St",
                                         "Sa",
                                         "Sb",
                                         "Ss",
                                         "Si",
                                         "So",
                                         "Sd",
                                         "9__gnu_cxx",
                                         "11__gnu_debug",
                                         "10__gnu_pbds",
                                         "14__gnu_parallel",
                                         "10__cxxabiv1",
                                         "6__pstl",
                                         NULL};
    const char *rest = text_after(name, "_Z");
    /* These letters say that the name is local or nested, and qualify a member function. */
    return rest && text_starts_with_one_of(rest + strspn(rest, "ZNrVKROH"), scopes);
}

bool symbol_is_system(const char *name, const char *source)
{
    return (source && text_starts_with_one_of(source, system_folders)) ||
           text_starts_with_one_of(name, system_prefixes) || text_is_one_of(name, system_names) ||
           is_mangled_system(name);
}
