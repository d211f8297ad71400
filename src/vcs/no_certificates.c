/*
 * Debian's libgit2 parses every CA certificate when it starts. That takes about 9 ms, of the 15 ms
 * that the hook may add to a commit. We never let it use the network, so this replaces mbed TLS's
 * reader. Were it to connect, it would trust nobody. With another TLS library, nothing calls this.
 */

int mbedtls_x509_crt_parse_file(void *chain, const char *path);

int mbedtls_x509_crt_parse_file(void *chain, const char *path)
{
    (void)chain, (void)path;
    return 0;
}
