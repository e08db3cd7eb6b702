/* A memory in words. */
#include "agents/learner/memory.h"

void ee_verb_say(ee_buffer *out, const ee_rulebook *book, int verb) {
    if (verb == EE_VERB_FACE || verb == EE_VERB_ENTER) {
        ee_buffer_text(out, verb == EE_VERB_FACE ? "face" : "enter");
    } else if (verb == 2 * book->put + 1) {
        ee_buffer_printf(out, "put down, with action %d,", book->put);
    } else {
        ee_buffer_printf(out, "%s action %d on", verb % 2 ? "use" : "merely try", verb / 2);
    }
}

void ee_marks_say(ee_buffer *out, unsigned marks) {
    static const char *const phrases[EE_MARK_COUNT] = {
        "ahead at the start", "to the right at the start", "behind at the start",
        "to the left at the start", "with a twin"};
    for (int bit = 0; bit < EE_MARK_COUNT; bit++) {
        if (marks >> bit & 1) {
            ee_buffer_printf(out, " %s", phrases[bit]);
        }
    }
}

void ee_meaning_say(ee_buffer *out, const ee_rulebook *book, ee_meaning meaning) {
    static const char *const phrases[EE_MEANS_COUNT] = {
        [EE_MEANS_NOTHING] = "nothing",
        [EE_MEANS_THEN] = "that what follows is due later",
        [EE_MEANS_AFTER] = "that what follows is due earlier",
        [EE_MEANS_BESIDE] = "beside what follows"};
    if (meaning.role == EE_MEANS_VERB) {
        ee_buffer_text(out, "to ");
        ee_verb_say(out, book, meaning.value);
        ee_buffer_text(out, " a thing");
    } else if (meaning.role == EE_MEANS_MARK) {
        ee_buffer_text(out, "a thing");
        ee_marks_say(out, 1U << meaning.value);
    } else if (phrases[meaning.role]) {
        ee_buffer_text(out, phrases[meaning.role]);
    } else {
        ee_buffer_printf(out, "%s %d", ee_word_roles[meaning.role], meaning.value);
    }
}

static void say_look(ee_buffer *out, const ee_learner_memory *memory, int number) {
    const ee_look *look = &memory->book.looks[number];
    ee_buffer_printf(out, "kind %d", look->kind);
    for (int i = 1; i <= memory->lexicon.count; i++) {
        const ee_meaning meaning = memory->lexicon.meanings[i];
        if (meaning.role == EE_MEANS_KIND && meaning.value == look->kind) {
            ee_buffer_printf(out, " (\"%s\")", memory->lexicon.words[i].text);
            break;
        }
    }
    ee_buffer_printf(out, " in state %d", look->state);
}

/* Takes over the evidence, and empties the sentence. */
static ee_status add_rule(json_t *rules, ee_buffer *sentence, json_t *evidence) {
    json_t *rule = json_pack("{so so}", "rule", ee_json_printable(ee_buffer_string(sentence)),
                             "evidence", evidence);
    ee_buffer_resize(sentence, 0);
    EE_TRY(ee_json_push(rules, rule));
    return ee_buffer_status(sentence);
}

static ee_status explain_rule(json_t *rules, const ee_learner_memory *memory, int look, int hand,
                              int action) {
    static const char *const phrases[EE_DOES_COUNT] = {"does nothing",   "moves onto it",
                                                       "takes it",       "puts down what is held",
                                                       "turns it into ", "removes it"};
    const ee_act_rule *rule = &memory->book.rules[look][hand][action];
    /* Most acts do nothing. Only what blocks the way is worth saying so. */
    if (!rule->tries || !(rule->works || rule->wins || rule->deaths || action == EE_GO_FORWARD)) {
        return EE_OK;
    }
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    ee_buffer_printf(&text, "Action %d on ", action);
    say_look(&text, memory, look);
    if (hand) {
        ee_buffer_text(&text, ", holding ");
        say_look(&text, memory, hand / 2);
        ee_buffer_text(&text, hand % 2 ? " of the same colour" : " of another colour");
    }
    ee_buffer_printf(&text, ": %s", phrases[rule->effect]);
    if (rule->effect == EE_DOES_CHANGE) {
        ee_buffer_printf(&text, "state %d", memory->book.looks[rule->result].state);
    }
    ee_buffer_text(&text, ee_rule_is_deadly(rule) ? ", and is deadly" : "");
    return add_rule(rules, &text,
                    json_pack("{sI sI sI sI}", "tries", (json_int_t)rule->tries, "worked",
                              (json_int_t)rule->works, "wins", (json_int_t)rule->wins, "deaths",
                              (json_int_t)rule->deaths));
}

ee_status ee_learner_memory_explain(const ee_learner_memory *memory, json_t *rules) {
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    for (int i = 1; i <= memory->lexicon.count; i++) {
        const ee_word *word = &memory->lexicon.words[i];
        if (memory->lexicon.meanings[i].role) {
            ee_buffer_printf(&text, "\"%s\" %s ", word->text,
                             word->foretold >= EE_PROMOTION ? "means" : "may mean");
            ee_meaning_say(&text, &memory->book, memory->lexicon.meanings[i]);
            EE_TRY(add_rule(rules, &text,
                            json_pack("{sI sI}", "episodes", (json_int_t)word->episodes,
                                      "fresh wins foretold", (json_int_t)word->foretold)));
        }
    }
    for (int look = 1; look <= memory->book.count; look++) {
        for (int action = 0; action < EE_LEARNER_ACTIONS; action++) {
            for (int hand = 0; hand < EE_HANDS; hand++) {
                EE_TRY(explain_rule(rules, memory, look, hand, action));
            }
        }
    }
    return EE_OK;
}
