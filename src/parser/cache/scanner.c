/* Selects the scanner for this CPU. */
#include "parser/cache/scanner.h"

#include "util/alloc.h"

/* Fastest first. */
static const struct scanner *const scanners[] = {
#if defined(__x86_64__)
    &scanner_avx2,
    &scanner_sse2,
#elif defined(__aarch64__)
    &scanner_neon,
#endif
    &scanner_portable,
};

const struct scanner *scanner_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(scanners); i++) {
        const struct scanner *scanner = scanners[i];
        if ((!name || strcmp(name, scanner->name) == 0) &&
            (!scanner->is_supported || scanner->is_supported()))
            return scanner;
    }
    return NULL;
}

const char *scanner_get_name(const struct scanner *scanner)
{
    return scanner->name;
}
