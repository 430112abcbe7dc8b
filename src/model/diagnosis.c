#include "model/diagnosis.h"

void diagnosis_free(struct diagnosis *diagnosis)
{
    if (!diagnosis)
        return;
    VECTOR_RELEASE(&diagnosis->largest_mappings);
    VECTOR_RELEASE(&diagnosis->in_flight_kernels);
    VECTOR_RELEASE(&diagnosis->empty_maps);
    free(diagnosis);
}
