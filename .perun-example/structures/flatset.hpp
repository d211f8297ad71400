// A set in a sorted array. Its count is watched, so each call has only to name the set.
#ifndef FLATSET_HPP
#define FLATSET_HPP

#include "support.h"

namespace example
{

class FlatSet
{
  public:
    FlatSet();
    ~FlatSet();
    FlatSet(const FlatSet &) = delete;
    FlatSet &operator=(const FlatSet &) = delete;

    // False if the key is there already.
    bool insert(uint32_t key);
    bool contains(uint32_t key) const;

  private:
    size_t lower_bound(uint32_t key) const;

    uint32_t *keys_ = nullptr;
    size_t count_ = 0;
    size_t capacity_ = 0;
};

} // namespace example

#endif
