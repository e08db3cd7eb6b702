#include "protocol/checkpoint.h"

#include "agents/remote/remote.h"
#include "agents/sb3/sb3.h"
#include "base/text.h"

static const char WORLD[] = "{world}";
static const char REPLICATE[] = "{replicate}";

static ee_status add_path(json_t *paths, const ee_player *player, const char *world) {
    EE_AUTO(ee_buffer_free) ee_buffer path = {0};
    for (const char *at = player->checkpoint; *at;) {
        if (ee_starts_with(at, WORLD)) {
            ee_buffer_text(&path, world);
            at += strlen(WORLD);
        } else if (ee_starts_with(at, REPLICATE)) {
            ee_buffer_text(&path, player->label);
            at += strlen(REPLICATE);
        } else if (*at == '{' || *at == '}') {
            return ee_fail(EE_BAD_INPUT, "bad_path", "only %s and %s may stand in braces here",
                           WORLD, REPLICATE);
        } else {
            ee_buffer_add(&path, at++, 1);
        }
    }
    EE_TRY(ee_buffer_status(&path));
    return ee_inputs_add(paths, ee_buffer_string(&path));
}

ee_status ee_checkpoint_paths(json_t **out, const ee_player *player, const ee_named_world *world) {
    *out = json_array();
    EE_TRY(add_path(*out, player, world->name));
    const char *colon = strrchr(world->name, ':');
    ee_path id = ee_path_of("%s", colon ? colon + 1 : world->name);
    if (player->per_world && colon) {
        EE_TRY(add_path(*out, player, id.text));
    }
    if (!player->per_world || !strchr(id.text, '/')) {
        return EE_OK;
    }
    for (char *slash = id.text; (slash = strchr(slash, '/'));) {
        *slash = '-';
    }
    return add_path(*out, player, id.text);
}

ee_status ee_checkpoint_parse(ee_player *player, const ee_protocol *protocol) {
    player->checkpoint = ee_json_text(player->entry, "checkpoint", NULL);
    if (!player->checkpoint) {
        return EE_OK;
    }
    const ee_agent_kind *kind = player->kind;
    if (kind != &ee_python_agent && kind != &ee_command_agent && kind != &ee_sb3_agent) {
        return ee_fail(EE_BAD_INPUT, "agent_unsuited",
                       "only \"sb3\", \"python\" and \"command\" take a checkpoint");
    }
    if (json_object_get(json_object_get(player->entry, "arguments"), "checkpoint")) {
        return ee_fail(EE_BAD_INPUT, "conflicting_keys",
                       "this becomes the argument \"checkpoint\"; remove that from \"arguments\"");
    }
    if (strlen(player->checkpoint) > PATH_MAX) {
        return ee_fail(EE_BAD_INPUT, "bad_path", "a path may have %d bytes", PATH_MAX);
    }
    if (strstr(player->checkpoint, REPLICATE) && !protocol->arms[player->arm].replicated) {
        return ee_fail(EE_BAD_INPUT, "missing_key",
                       "%s needs \"replicates\": a count, or a list of labels", REPLICATE);
    }
    player->per_world = strstr(player->checkpoint, WORLD);
    json_auto_t *paths = NULL;
    return ee_checkpoint_paths(&paths, player, protocol->worlds);
}
