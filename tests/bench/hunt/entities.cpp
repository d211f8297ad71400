// Text whose entities are replaced in place, so that all that follows moves each time.
#include <string>

#include "input.h"

int main()
{
    std::string text = read_input(), plain;
    size_t from = 0;
    for (size_t at = 0; (at = text.find("&amp;", from)) != std::string::npos;) {
        if (MENDED)
            plain.append(text, from, at + 1 - from);
        else
            text.replace(at, 5, "&");
        from = at + (MENDED ? 5 : 1);
    }
    puts((MENDED ? plain + text.substr(from) : text).c_str());
}
