/* A world that is only a name in a file of scores. */
#include "contract/world.h"
static const ee_field fields[] = {{"imported", EE_FIELD_BOOL, true}, {0}};

static ee_status describe(ee_world_facts *facts, const json_t *entry) {
    (void)facts;
    (void)entry;
    return EE_OK;
}

static ee_status refuse(ee_world **out, const json_t *entry, const ee_host *host) {
    (void)out;
    (void)entry;
    (void)host;
    return ee_fail(EE_BAD_INPUT, "world_unsuited",
                   "an \"imported\" world is only a name, so no agent can play it; say which world "
                   "it is, as with \"gymnasium\"");
}

const ee_world_kind ee_imported_world = {
    .key = "imported",
    .fields = fields,
    .rules = 1,
    .describe = describe,
    .open = refuse,
};
