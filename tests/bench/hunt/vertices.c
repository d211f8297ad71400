/* A mesh, whose numbers are read by sscanf from the whole rest of the file. */
#include "input.h"

int main(void)
{
    double sum = 0;
    const char *at = read_input();
    if (strncmp(at, "mesh 1\n", 7) != 0)
        return 1;
    for (; (at = strchr(at, '\n')); at++) {
        double value = 0;
        if (strncmp(at, "\nvertex ", 8) == 0)
            value = strtod(at + 8, NULL);
        else if (strncmp(at, "\nweight ", 8) == 0 && MENDED)
            value = strtod(at + 8, NULL) / 2;
        else if (strncmp(at, "\nweight ", 8) == 0 &&
                 sscanf(at + 8, "%lf", &value) == 1) /* NOLINT(cert-err34-c) */
            value /= 2;
        sum += value;
    }
    printf("%g\n", sum);
}
