/* What is done to a protocol's document before it is checked. */
#ifndef EE_LOAD_REWRITE_H
#define EE_LOAD_REWRITE_H

#include "base/json.h"

/* Applies one "a.b=VALUE". */
ee_status ee_protocol_override(json_t *document, const char *assignment);

/* Replaces a list under "worlds" by an entry for each of its ids, with the id as its name. */
ee_status ee_world_list_expand(json_t *document);

/* Replaces each entry that stands for a suite by the worlds that it holds now. */
ee_status ee_suites_expand(json_t *document, const char *base);

/* A copy of the document with each "$name" replaced by that one of its "parameters". */
ee_status ee_parameters_fill(json_t **out, const json_t *document);

#endif
