// A small index of words, in which the benchmark plants changes.
#include <algorithm>
#include <cstdio>
#include <vector>

using Word = std::vector<int>;

struct Index {
    std::vector<Word> words;
    std::vector<int> ids;

    void add(int id)
    {
        ids.push_back(id);
        words.emplace_back(12, id);
    }

    bool has(int id) const
    {
        return std::binary_search(ids.begin(), ids.end(), id);
    }
};

template <typename T> static long total(const std::vector<T> &items)
{
    long sum = 0;
    for (const T &item : items)
        sum += item;
    return sum;
}

static long weigh(const Word &word)
{
    return word.front() + word.back();
}

static long weigh_all(const Index &index)
{
    long sum = 0;
    for (const Word &word : index.words)
        sum += weigh(word);
    return sum;
}

int main()
{
    Index index;
    for (int i = 0; i < 1000; i++)
        index.add(i * 7919 % 10007);
    std::sort(index.ids.begin(), index.ids.end());
    long sum = total(index.ids) + weigh_all(index);
    for (int i = 0; i < 1000; i++)
        sum += index.has(i);
    std::printf("%ld\n", sum);
}
