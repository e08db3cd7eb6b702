/* From a file or a bundled name, with --set, to a checked protocol and its claims. */
#ifndef EE_LOAD_LOAD_H
#define EE_LOAD_LOAD_H

#include "protocol/protocol.h"

typedef struct ee_protocol_source {
    const char *name;               /* a file or a bundled protocol */
    const json_t *overrides;        /* an array of "a.b=VALUE", or NULL */
    const ee_study *const *studies; /* those that it may name; NULL ends them */
    ee_result_format format;        /* of the result that holds it */
    const char *document;           /* its text, or NULL; `name` is then the folder of its files */
} ee_protocol_source;

/* Gives a new array of "overrides". NULL ends `words`, or stands for none. */
ee_status ee_overrides_list(json_t **out, const char *const *words);

ee_status ee_protocol_load(ee_protocol **out, const ee_protocol_source *source);
/* As ee_protocol_load, from text that ends in a zero byte. `file` and `base` stay empty. */
ee_status ee_protocol_read(ee_protocol **out, const char *text, size_t size,
                           const ee_protocol_source *source);

/* The name of bundled protocol `index` and its text, or false past the last. */
bool ee_protocol_bundled(ee_path *name, const char **text, size_t index);

#endif
