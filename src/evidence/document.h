/* Reading a stranger's JSON in bounded memory. */
#ifndef EE_EVIDENCE_DOCUMENT_H
#define EE_EVIDENCE_DOCUMENT_H

#include "base/json.h"

/* As ee_json_load. Two bytes of JSON can take a hundred in memory, so a file with more than
 * `marks` commas and opening brackets is file_too_large too. */
ee_status ee_document_load(json_t **out, const char *path, size_t size_limit, size_t marks);

#endif
