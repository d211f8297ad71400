// Members of std::string that libstdc++ compiles itself. Each goes through a megabyte, or nothing.
#include <string>

static volatile size_t sink;

int main()
{
    const size_t size = 1000000;
    std::string text(size, 'a');
    const std::string set = "bc";
    const std::string copy = text;                       // copy
    sink = text.substr(1).size();                        // substr
    sink = text.substr(1, 2).size();                     // short
    sink = static_cast<size_t>(text.compare(copy));      // compare
    sink = static_cast<size_t>(text.compare(1, 1, "a")); // part
    sink = text.find('b');                               // find
    sink = text.find("ab");                              // starts
    sink = text.rfind('b');                              // rfind
    sink = text.rfind("aa");                             // last
    sink = text.find_first_of(set);                      // first_of
    sink = text.find_last_not_of("ac");                  // not_of
    sink = text.find_first_not_of('b', size + 1);        // past
    sink = std::string().find_last_of("ab");             // empty
    text.erase(0, 1);                                    // erase
    text.insert(0, "b");                                 // insert
    text.replace(0, 1, "a");                             // same
    text.erase(text.begin());                            // iterator
    text.erase(1);                                       // cut
    return text != "a";
}
