/* `observe --transcripts`: the model calls of a result, episode by episode. */
#include "base/text.h"
#include "cell/calls.h"
#include "cli/cli.h"
#include "llm/transcript.h"
#include "result/custody.h"
#include "studies/studies.h"

#include <inttypes.h>
#include <unistd.h>

/* A batch's episodes take turns in the chain, so each is gathered before any is shown. */
static ee_status gather(void *episodes, const ee_utterance *said) {
    const ee_phrase key = ee_phrase_of("%" PRId64, said->episode);
    if (!json_object_get(episodes, key.text)) {
        EE_TRY(
            ee_json_set(episodes, key.text,
                        json_pack("{sI s[]}", "episode", (json_int_t)said->episode, "messages")));
    }
    return ee_json_push(json_object_get(json_object_get(episodes, key.text), "messages"),
                        json_pack("{ss ss ss*}", "speaker", said->speaker, "text", said->text,
                                  "outcome", said->outcome));
}

/* A text's own lines are indented, so that none can pass for another speaker's. */
static ee_status print_episode(const char *owner, const json_t *episode) {
    EE_AUTO(ee_buffer_free) ee_buffer raw = {0};
    ee_buffer_printf(&raw, "== %s %" PRId64 "\n", owner, ee_json_int(episode, "episode", 0));
    const json_t *messages = json_object_get(episode, "messages");
    for (size_t i = 0; i < json_array_size(messages); i++) {
        const json_t *message = json_array_get(messages, i);
        const char *outcome = ee_json_text(message, "outcome", "ok");
        ee_buffer_text(&raw, ee_json_text(message, "speaker", ""));
        ee_buffer_printf(&raw, strcmp(outcome, "ok") == 0 ? ":\n" : " (%s):\n", outcome);
        for (const char *line = ee_json_text(message, "text", ""); *line;) {
            const size_t size = strcspn(line, "\n");
            ee_buffer_printf(&raw, "  %.*s\n", (int)size, line);
            line += size + (line[size] != '\0');
        }
    }
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    ee_text_printable(&text, raw.data, raw.size, true);
    EE_TRY(ee_buffer_status(&raw));
    EE_TRY(ee_buffer_status(&text));
    return ee_write_all(STDOUT_FILENO, text.data, text.size, "standard output");
}

/* A NULL cell is the study. */
static ee_status show_chain(size_t *found, ee_call *call, const ee_cell *cell, int64_t wanted) {
    ee_calls calls = {0};
    if (!ee_folder_has(call->operands[0], ee_calls_name(cell).text)) {
        return EE_OK;
    }
    EE_TRY(ee_calls_locate(&calls, call->operands[0], ee_calls_name(cell).text));
    json_auto_t *episodes = json_object();
    EE_TRY(ee_transcript_read(&calls.chain, wanted, gather, episodes));
    json_auto_t *owner = json_string("the study, call");
    json_auto_t *place = NULL;
    if (cell) {
        json_decref(owner);
        owner = json_sprintf("world %s, arm %s, block %zu, episode", cell->world->name,
                             cell->player->name, cell->block);
        place = json_pack("{ss ss sI sI}", "world", cell->world->name, "arm", cell->player->name,
                          "replicate", (json_int_t)cell->player->replicate, "block",
                          (json_int_t)cell->block);
    }
    const char *key;
    json_t *episode;
    json_object_foreach (episodes, key, episode) {
        ++*found;
        json_object_update(episode, place);
        if (call->document) {
            EE_TRY(
                ee_json_push(json_object_get(call->document, "transcripts"), json_incref(episode)));
        } else {
            EE_TRY(print_episode(json_string_value(owner), episode));
        }
    }
    return EE_OK;
}

/* -1 if the option is not given. */
static ee_status read_number(int64_t *out, const ee_call *call, const char *name) {
    uint64_t number = 0;
    EE_TRY(ee_call_number(&number, call, name, 0, INT32_MAX));
    *out = ee_call_flag(call, name) ? (int64_t)number : -1;
    return EE_OK;
}

ee_status ee_cli_transcripts(ee_call *call) {
    const char *world = ee_call_text(call, "world");
    const char *arm = ee_call_text(call, "arm");
    int64_t block, episode;
    EE_TRY(read_number(&block, call, "block"));
    EE_TRY(read_number(&episode, call, "episode"));
    EE_AUTO(ee_protocol_free) ee_protocol *protocol = NULL;
    EE_TRY(ee_custody_load_protocol(&protocol, call->operands[0], ee_studies));
    if (call->document) {
        EE_TRY(ee_json_set(call->document, "transcripts", json_array()));
    }
    size_t found = 0;
    for (size_t i = 0; i < ee_cell_count(protocol); i++) {
        const ee_cell cell = ee_cell_at(protocol, i);
        if ((!world || strcmp(world, cell.world->name) == 0) &&
            (!arm || strcmp(arm, cell.player->name) == 0) &&
            (block < 0 || (size_t)block == cell.block)) {
            EE_TRY(show_chain(&found, call, &cell, episode));
        }
    }
    if (!world && !arm && block < 0) {
        EE_TRY(show_chain(&found, call, NULL, episode));
    }
    if (!found) {
        return ee_fail(EE_BAD_INPUT, "transcript_missing",
                       "no such episode of %s called a model; episodes.csv has each one's calls",
                       call->operands[0]);
    }
    return EE_OK;
}
