#include "symbols/debug_name.h"

#include <dwarf.h>
#include <stdlib.h>

#include "symbols/debug_info.h"
#include "symbols/name.h"
#include "util/text.h"

enum { STEPS_MAX = 32 }; /* damaged references may form a circle */

Dwarf_Die debug_name_declaration(Dwarf_Die *die)
{
    Dwarf_Die found = *die, next;
    Dwarf_Attribute link;
    for (int i = 0; i < STEPS_MAX &&
                    (dwarf_attr(&found, DW_AT_abstract_origin, &link) ||
                     dwarf_attr(&found, DW_AT_specification, &link)) &&
                    dwarf_formref_die(&link, &next);
         i++)
        found = next;
    return found;
}

/*
 * Goes to the function, class or namespace around it; false if there is none. dwarf_getscopes_die
 * would read the whole unit each time.
 */
static bool go_outwards(Dwarf_Die *die)
{
    Dwarf_Die target = debug_name_declaration(die), at, next;
    const Dwarf_Off offset = dwarf_dieoffset(&target);
    const int language = dwarf_diecu(&target, &at, NULL, NULL) ? dwarf_srclang(&at) : DW_LANG_C;
    if (language == DW_LANG_C || language == DW_LANG_C89 || language == DW_LANG_C99 ||
        language == DW_LANG_C11)
        return false;
    bool is_enclosed = false;
    while (dwarf_child(&at, &next) == 0) {
        do
            at = next;
        while (dwarf_siblingof(&at, &next) == 0 && dwarf_dieoffset(&next) <= offset);
        if (dwarf_dieoffset(&at) >= offset)
            break;
        if (dwarf_tag(&at) != DW_TAG_lexical_block) {
            *die = at;
            is_enclosed = true;
        }
    }
    return is_enclosed;
}

char *debug_name_of(Dwarf_Die *die)
{
    Dwarf_Die at = *die;
    char *name = NULL;
    for (int i = 0; i < STEPS_MAX; i++) {
        const bool is_function = !name || dwarf_tag(&at) == DW_TAG_subprogram;
        const char *mangled = is_function ? debug_info_text(&at, DW_AT_linkage_name) : NULL;
        const char *raw = mangled ? mangled : debug_info_text(&at, DW_AT_name);
        char *part =
            symbol_lasting_name(raw                                  ? raw
                                : is_function                        ? "?"
                                : dwarf_tag(&at) == DW_TAG_namespace ? "(anonymous namespace)"
                                : text_after(name, "operator()")     ? DEBUG_NAME_LAMBDA
                                                                     : "{unnamed type}");
        char *longer = name ? xformat("%s::%s", part, name) : xstrdup(part);
        free(part);
        free(name);
        name = longer;
        if (mangled || !go_outwards(&at))
            break;
    }
    return name;
}
