/* What the entries of a protocol have in common that run the user's code, be it agent or world. */
#ifndef EE_PROCESS_GUEST_H
#define EE_PROCESS_GUEST_H

#include "process/sandbox.h"
#include "process/wire.h"

/* Rows for the kind's table of fields. */
// clang-format off
#define EE_GUEST_FIELDS                                                                            \
    {"files", EE_FIELD_TEXTS},                                                                     \
    {"folders", EE_FIELD_TEXTS},                                                                   \
    {"library_paths", EE_FIELD_TEXTS},                                                             \
    {"variables", EE_FIELD_OBJECT},                                                                \
    {"arguments", EE_FIELD_OBJECT},                                                                \
    {"limits", EE_FIELD_OBJECT, .fields = ee_limits_fields},                                       \
    {"gpu", EE_FIELD_BOOL}
// clang-format on

/* Checks those keys further, and adds the paths that they declare to `inputs`. */
ee_status ee_guest_describe(json_t *inputs, const json_t *entry);

/* Checks "file.py:Name" or "package.module:Name" (bad_reference), and adds the file if any. */
ee_status ee_guest_describe_reference(json_t *inputs, const char *reference);

/* Describes the entry's sandbox, which shows `inputs`. */
ee_status ee_guest_sandbox(ee_sandbox *sandbox, const json_t *entry, const json_t *inputs,
                           const ee_host *host);

/* Adds the user's JSON to a message. Unlike ee_json_write it keeps 2.0 a real, as Python would. */
ee_status ee_guest_write_verbatim(ee_buffer *message, const json_t *value);

/* Sends the wire's message, and receives its answer. A time-out names that key of "limits". */
ee_status ee_guest_exchange(ee_wire *wire, json_t **answer, const char *limit);

#endif
