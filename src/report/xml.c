/* Escapes with numeric character references, which both HTML and XML define. */
#include "report/xml.h"

#include <string.h>

void xml_write_escaped(FILE *out, const char *text)
{
    for (; *text; text++) {
        if (strchr("<>&\"'", *text))
            fprintf(out, "&#%d;", *text);
        else
            fputc(*text, out);
    }
}
