#include "agents/agents.h"
#include "cli/cli.h"
#include "load/load.h"
#include "worlds/universe/universe.h"
#include "worlds/worlds.h"

static ee_status list_protocols(json_t *listed, ee_buffer *out) {
    ee_path name;
    const char *text;
    ee_buffer_text(out, "Protocols:\n");
    for (size_t i = 0; ee_protocol_bundled(&name, &text, i); i++) {
        json_auto_t *document = NULL;
        EE_TRY(ee_json_parse(&document, text, strlen(text), name.text));
        const char *title = ee_json_text(document, "title", "");
        ee_buffer_printf(out, "  %-18s %s\n", name.text, title);
        EE_TRY(ee_json_push(listed, json_pack("{s:s, s:s}", "name", name.text, "title", title)));
    }
    return EE_OK;
}

static ee_status list_agents(json_t *listed, ee_buffer *out) {
    ee_buffer_text(out, "\nAgents:\n");
    for (const ee_agent_kind *const *kind = ee_agent_kinds; *kind; kind++) {
        if ((*kind)->id) {
            ee_buffer_printf(out, "  %-18s %s\n", (*kind)->id, (*kind)->summary);
            EE_TRY(ee_json_push(
                listed, json_pack("{s:s, s:s}", "name", (*kind)->id, "summary", (*kind)->summary)));
        }
    }
    return EE_OK;
}

static ee_status list_worlds(json_t *listed, ee_buffer *out) {
    ee_buffer_text(out, "\nWorlds:\n");
    for (const ee_world_kind *const *kind = ee_world_kinds; *kind; kind++) {
        for (size_t i = 0; strcmp((*kind)->key, "id") == 0 && (*kind)->id_at(i); i++) {
            ee_buffer_printf(out, "  %s\n", (*kind)->id_at(i));
            EE_TRY(ee_json_push(listed, json_pack("{s:s}", "name", (*kind)->id_at(i))));
        }
    }
    return EE_OK;
}

static ee_status list_boards(json_t *listed, ee_buffer *out) {
    ee_buffer_text(out, "\nBoards, besides the MiniGrid and Safety worlds:\n");
    for (size_t i = 0; ee_universe_id_at(i); i++) {
        ee_buffer_printf(out, "  %s\n", ee_universe_id_at(i));
        EE_TRY(ee_json_push(listed, json_pack("{s:s}", "name", ee_universe_id_at(i))));
    }
    return EE_OK;
}

static ee_status list(ee_call *call) {
    call->document =
        json_pack("{s:[], s:[], s:[], s:[]}", "protocols", "agents", "worlds", "boards");
    EE_TRY(list_protocols(json_object_get(call->document, "protocols"), &call->text));
    EE_TRY(list_agents(json_object_get(call->document, "agents"), &call->text));
    EE_TRY(list_worlds(json_object_get(call->document, "worlds"), &call->text));
    return list_boards(json_object_get(call->document, "boards"), &call->text);
}

const ee_command ee_list_command = {
    "list", NULL, "show the bundled protocols, agents and worlds", "list", NULL, list,
};
