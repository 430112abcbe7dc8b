/* The purpose of a transfer. */
#pragma once

/* Every role except ROLE_DATA is internal to the runtime. */
enum transfer_role { ROLE_DATA, ROLE_DESCRIPTOR, ROLE_POINTER, ROLE_LAUNCH_STATE, ROLE_COUNT };

/* The name of each role in JSON and CSV. Users store these, so they never change. */
extern const char *const role_keys[ROLE_COUNT];
