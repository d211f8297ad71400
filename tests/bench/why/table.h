/* A set of numbers, with two helpers for text. */
#define COUNT 2000
#define BUCKETS 1024

void table_add(int key);
int table_has(int key);
int table_is_digit(char character);
unsigned table_checksum(const char *bytes, int length);
