// With an argument: 8 allocations of 1,254 bytes, of which 4 stay. With two: a refusal as well.
#include <cstdint>
#include <new>

namespace shop
{
struct alignas(128) Wide {
    char bytes[128];
};

int *kept;

bool stock()
{
    kept = new int;
    delete[] new char[100];
    delete new (std::nothrow) std::int64_t;
    delete[] new (std::nothrow) char[0];
    delete[] new Wide[2];
    delete[] new (std::nothrow) Wide[6];
    operator delete (operator new (50, std::align_val_t{64}), std::align_val_t{64});
    void *block = operator new (68, std::align_val_t{256}, std::nothrow);
    const bool is_aligned = reinterpret_cast<std::uintptr_t>(block) % 256 == 0;
    operator delete (block, std::align_val_t{256}, std::nothrow);
    return is_aligned;
}

bool is_refused(std::size_t size)
{
    try {
        operator delete(operator new(size));
    } catch (const std::bad_alloc &) {
        return operator new(size, std::nothrow) == nullptr;
    }
    return false;
}
} // namespace shop

int main(int argc, char **)
{
    return (argc > 1 && !shop::stock()) || (argc > 2 && !shop::is_refused(SIZE_MAX / 2));
}
