/* Fuzzes the rule file of a gate. */
#include <unistd.h>

#include "fuzz.h"
#include "offlog/gate_config.h"
#include "util/message.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct memory_file file = create_memory_file(bytes, size);
    struct gate_config config = {0};
    if (gate_config_load(&config, file.path))
        gate_config_validate(&config);
    gate_config_release(&config);
    close(file.descriptor);
    release_messages();
    return 0;
}
