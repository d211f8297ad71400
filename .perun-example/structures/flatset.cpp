#include "flatset.hpp"

#include <cstdlib>

namespace example
{

FlatSet::FlatSet()
{
    perf_size_watch(this, &count_);
}

FlatSet::~FlatSet()
{
    perf_size_forget(this);
    std::free(keys_);
}

bool FlatSet::insert(uint32_t key)
{
    perf_size_use(this);
    const size_t place = lower_bound(key);
    if (place < count_ && keys_[place] == key)
        return false;
    if (count_ == capacity_) {
        capacity_ = capacity_ ? 2 * capacity_ : 16;
        keys_ = static_cast<uint32_t *>(reallocate(keys_, capacity_ * sizeof(*keys_)));
    }
    // Each key from there on moves up by one.
    for (size_t i = place; i < count_; i++) {
        const uint32_t displaced = keys_[i];
        keys_[i] = key;
        key = displaced;
    }
    keys_[count_++] = key;
    return true;
}

bool FlatSet::contains(uint32_t key) const
{
    perf_size_use(this);
    const size_t place = lower_bound(key);
    return place < count_ && keys_[place] == key;
}

// The place of the first key that is not lower.
size_t FlatSet::lower_bound(uint32_t key) const
{
    size_t low = 0;
    for (size_t high = count_; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (keys_[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

} // namespace example
