/* Timestamp formats. Each function matches at parser->remaining, and sets parser->timestamp. */
#pragma once

#include "grammars/common/line_prefixes.h"

enum { CTIME_LENGTH = 24 }; /* Mon Jan  4 17:58:11 2027 */

/* Matches any format but Open MPI's. */
bool match_timestamp(struct parser *parser);

/* Matches ISO 8601, as GitHub Actions and GitLab write it. */
bool match_iso_timestamp(struct parser *parser);

/* Matches the ctime() format of mpirun --timestamp-output. */
bool match_open_mpi_timestamp(struct parser *parser);
