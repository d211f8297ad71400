// A queue of jobs, which are erased from the front of a vector.
#include <deque>
#include <iostream>
#include <string>
#include <type_traits>
#include <vector>

#include "input.h"

int main()
{
    std::conditional_t<MENDED, std::deque<long>, std::vector<long>> queue;
    long done = 0;
    for (std::string word; std::cin >> word;) {
        if (word == "submit") {
            queue.push_back(static_cast<long>(queue.size()));
        } else if (word == "finish" && !queue.empty()) {
            done += queue.front();
            queue.erase(queue.begin());
        }
    }
    std::cout << done << '\n';
}
