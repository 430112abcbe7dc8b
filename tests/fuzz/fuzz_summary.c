/* Fuzzes saved summaries. Each is given twice, so that merging is covered too. */
#include <unistd.h>

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct memory_file first = create_memory_file(bytes, size);
    struct memory_file second = create_memory_file(bytes, size);
    fuzz_files((char *[]){first.path, second.path}, 2);
    close(first.descriptor);
    close(second.descriptor);
    return 0;
}
