/* Fuzzes logs. Any line may belong to any runtime, so the grammars share this target and differ
 * only in their seed inputs. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    fuzz_log(bytes, size, &(struct pipeline_options){0});
    return 0;
}
