// What the two suites measure. Tests change the numbers in work.cpp, so that only it is rebuilt.
long sum(long count);
long plain_work();
long small_work(long size);
long other_work();
long prepare();
bool is_broken();
