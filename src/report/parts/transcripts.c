/* What an episode's agent and its model said to each other. */
#include "cell/calls.h"
#include "llm/transcript.h"
#include "report/parts/parts.h"

enum {
    UTTERANCES_SHOWN = 60
};

typedef struct transcript_part {
    ee_page *page;
    const ee_cell *cell;
    size_t count;
} transcript_part;

static ee_status add_utterance(void *context, const ee_utterance *said) {
    transcript_part *self = context;
    if (self->count++ == 0) {
        ee_page_heading(self->page, "Transcript of %s: %s, block %zu, episode %lld",
                        self->cell->player->name, self->cell->world->name, self->cell->block,
                        (long long)said->episode);
    }
    if (self->count > UTTERANCES_SHOWN) {
        return EE_OK;
    }
    if (said->outcome && strcmp(said->outcome, "ok") != 0) {
        ee_page_code(self->page, "%s (%s): %s", said->speaker, said->outcome, said->text);
    } else {
        ee_page_code(self->page, "%s: %s", said->speaker, said->text);
    }
    return EE_OK;
}

ee_status ee_part_transcript(ee_page *page, const ee_runtime *runtime, const ee_cell *cell,
                             size_t episode) {
    if (!ee_calls_model(runtime->protocol, cell) || !ee_calls_exist(runtime, cell)) {
        return EE_OK;
    }
    ee_calls calls = {0};
    transcript_part self = {page, cell};
    EE_TRY(ee_calls_locate(&calls, runtime->folder, ee_calls_name(cell).text));
    EE_TRY(ee_transcript_read(&calls.chain, (int64_t)episode, add_utterance, &self));
    if (self.count > UTTERANCES_SHOWN) {
        ee_page_note(page, "\"echoexam observe . --transcripts\" shows the other %zu messages.",
                     self.count - UTTERANCES_SHOWN);
    }
    return EE_OK;
}
