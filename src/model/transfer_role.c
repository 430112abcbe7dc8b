#include "model/transfer_role.h"

const char *const role_keys[ROLE_COUNT] = {
    [ROLE_DATA] = "data",
    [ROLE_DESCRIPTOR] = "descriptor",
    [ROLE_POINTER] = "pointer",
    [ROLE_LAUNCH_STATE] = "launch-state",
};
