// Costs that land in the standard library's headers, and exceptions that pass through them.
#include <algorithm>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

__attribute__((noinline)) static void refuse(int number)
{
    const std::string text(100, 'x');
    if (number % 2)
        throw std::runtime_error(text);
}

int main(int count, char **words)
{
    const int size = count > 1 ? static_cast<int>(std::strtol(words[1], nullptr, 10)) : 0;
    std::vector<int> numbers;
    int caught = 0;
    numbers.reserve(size);
    for (int i = 0; i < size; i++)
        numbers.push_back(i * 7919 % size);
    std::sort(numbers.begin(), numbers.end()); // sorts
    std::thread([&] {
        while (!numbers.empty())
            numbers.erase(numbers.begin()); // erases
    }).join();
    for (int i = 0; i < 10; i++) {
        try {
            refuse(i);
        } catch (const std::runtime_error &) {
            caught++;
        }
    }
    return caught != 5;
}
