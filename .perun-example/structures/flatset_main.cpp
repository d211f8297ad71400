// Grows flat sets of up to SIZE keys, with a lookup after each insertion.
#include "flatset.hpp"

static void exercise(size_t count, size_t first, uint64_t *random)
{
    example::FlatSet set;
    for (size_t i = 0; i < count; i++) {
        require(set.insert(key_at(first + i)), "the set refused a new key");
        require(set.contains(key_at(first + random_below(random, i + 1))), "the set lost a key");
    }
    require(!set.insert(key_at(first)), "the set took a key twice");
    require(!set.contains(key_at(first + count)), "the set invented a key");
}

int main(int argc, char **argv)
{
    const size_t size = size_argument(argc, argv);
    uint64_t random = 1;
    for (size_t count = size; count > 0; count /= 4) {
        for (size_t first = 0; first < size; first += count)
            exercise(count, first, &random);
    }
    return 0;
}
