#include "agents/learner/advice.h"

#include <stdlib.h>

enum {
    EVENTS_SHOWN = 12,
    PROPOSALS = 32
};

static const char instructions[] =
    "An agent in a grid world is learning what the words of its missions mean. Propose meanings "
    "that would explain how the episode ended, one on each line, as WORD ROLE NUMBER. The roles "
    "are verb, kind and colour, with the numbers that the events show; mark, with 0 for ahead, 1 "
    "for right, 2 for behind, 3 for left and 4 for having a twin; and, with no number, then, "
    "after, beside and nothing.";

static void say_thing(ee_buffer *out, ee_features thing) {
    ee_buffer_printf(out, " kind %d, colour %d", thing.kind, thing.colour);
    ee_marks_say(out, thing.marks);
}

static void say_story(ee_buffer *out, const ee_learner_memory *memory, const ee_story *story) {
    const ee_lexicon *lexicon = &memory->lexicon;
    ee_buffer_text(out, "The mission's words, and what the agent takes them to mean:\n");
    for (int i = 0; i < story->mission.count; i++) {
        ee_buffer_printf(out, "%s: ", lexicon->words[story->mission.words[i]].text);
        ee_meaning_say(out, &memory->book, lexicon->meanings[story->mission.words[i]]);
        ee_buffer_text(out, "\n");
    }
    ee_buffer_text(out, "The last events:\n");
    for (int i = story->count > EVENTS_SHOWN ? story->count - EVENTS_SHOWN : 0; i < story->count;
         i++) {
        const ee_event *event = &story->events[i];
        ee_buffer_printf(out, "verb %d: ", event->verb);
        ee_verb_say(out, &memory->book, event->verb);
        say_thing(out, event->thing);
        for (int n = 0; n < event->neighbour_count; n++) {
            ee_buffer_text(out, "; beside");
            say_thing(out, event->neighbours[n]);
        }
        ee_buffer_text(out, "\n");
    }
    ee_buffer_text(out, story->ending == EE_STORY_WON ? "The last one won." : "The last one lost.");
}

/* False for a line that is no proposal about a known word. */
static bool read_proposal(int *word, ee_meaning *meaning, const ee_lexicon *lexicon,
                          const char *line) {
    line += strspn(line, " \t");
    size_t size = strcspn(line, " \t\r\n");
    *word = ee_lexicon_find(lexicon, line, size);
    line += size + strspn(line + size, " \t");
    size = strcspn(line, " \t\r\n");
    const char *number = line + size + strspn(line + size, " \t");
    const long value = *number >= '0' && *number <= '9' ? strtol(number, NULL, 10) : 0;
    for (int role = 0; *word && ee_word_roles[role]; role++) {
        if (strlen(ee_word_roles[role]) == size && memcmp(ee_word_roles[role], line, size) == 0) {
            *meaning = (ee_meaning){(uint8_t)role, (uint8_t)value};
            return ee_meaning_is_valid(role, value);
        }
    }
    return false;
}

ee_status ee_advice_ask(ee_advice *out, ee_service *service, ee_learner_memory *memory,
                        const ee_story *story) {
    EE_AUTO(ee_buffer_free) ee_buffer prompt = {0};
    say_story(&prompt, memory, story);
    EE_TRY(ee_buffer_status(&prompt));
    json_auto_t *request =
        json_pack("{s[{ss ss} {ss ss}]}", "messages", "role", "system", "content", instructions,
                  "role", "user", "content", prompt.data);
    if (!request) {
        return ee_fail_memory();
    }
    json_auto_t *reply = NULL;
    EE_TRY(service->complete(service, &reply, 0, request));
    for (const char *line = ee_json_text(reply, "text", ""); *line && out->proposed < PROPOSALS;) {
        int word;
        ee_meaning meaning;
        if (read_proposal(&word, &meaning, &memory->lexicon, line)) {
            out->proposed++;
            out->adopted += ee_stories_consider(memory->archive, &memory->lexicon, word, meaning);
        }
        line += strcspn(line, "\n");
        line += *line != '\0';
    }
    return EE_OK;
}
