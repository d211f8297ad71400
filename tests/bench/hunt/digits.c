/* Sums of numbers of any length, which are converted digit by digit. */
#include "input.h"

static size_t add_digit(unsigned *limbs, size_t count, unsigned digit)
{
    unsigned long long carry = digit;
    for (size_t i = 0; i < count; i++, carry >>= 32)
        limbs[i] = (unsigned)(carry += limbs[i] * 10ULL);
    if (carry)
        limbs[count++] = (unsigned)carry;
    return count;
}

int main(void)
{
    const char *at = read_input();
    unsigned *limbs = resize(NULL, strlen(at) + sizeof(*limbs));
    size_t total = 0, count = 0;
    for (; *at && !(MENDED && count > 400); at++)
        total += count =
            isdigit((unsigned char)*at) ? add_digit(limbs, count, (unsigned)(*at - '0')) : 0;
    printf("%zu\n", total);
    free(limbs);
}
