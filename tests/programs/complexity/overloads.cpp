// Two methods of one name, and a third whose name begins like theirs.
#include "work.h"

namespace ns
{
struct List {
    size_t length = 1000;
    void find(int)
    {
        spin(length);
    }
    void find(const char *)
    {
        spin(2 * length);
    }
    void find_all()
    {
        spin(3 * length);
    }
};
} // namespace ns

int main()
{
    ns::List list;
    for (int i = 0; i < 3; i++)
        list.find(i);
    list.find("key");
    list.find_all();
}
