#include "agents/learner/rules.h"

#include <stddef.h>

uint8_t ee_rulebook_look(ee_rulebook *book, ee_sight sight) {
    for (int i = 1; i <= book->count; i++) {
        if (book->looks[i].kind == sight.kind && book->looks[i].state == sight.state) {
            return (uint8_t)i;
        }
    }
    if (book->count < EE_LOOKS - 1) {
        book->looks[++book->count] = (ee_look){sight.kind, sight.state};
        memset(book->rules[book->count], 0, sizeof book->rules[0]);
        ee_rulebook_derive(book);
    }
    return (uint8_t)book->count;
}

static bool lets_pass(const ee_act_rule *forward) {
    return forward->works > forward->wins + forward->deaths && !ee_rule_is_deadly(forward);
}

/* From what is known to block the way, to what is not. */
static bool may_open(const ee_rulebook *book, const ee_look *look, int result) {
    if (look->walkable || book->looks[result].walkable) {
        return !look->walkable;
    }
    return book->rules[look - book->looks][0][EE_GO_FORWARD].tries &&
           !book->rules[result][0][EE_GO_FORWARD].tries;
}

static void derive_from(ee_rulebook *book, ee_look *look, int hand, int action,
                        const ee_act_rule *rule) {
    book->working |= 1U << action;
    for (int i = 1; i <= book->count; i++) {
        book->looks[i].affords |= (book->looks[i].kind == look->kind) << action;
    }
    if (rule->effect == EE_DOES_TAKE) {
        look->take = (uint8_t)action;
    } else if (rule->effect == EE_DOES_PUT) {
        book->put = (uint8_t)action;
    } else if (rule->effect == EE_DOES_REMOVE && !ee_rule_is_deadly(rule)) {
        look->remove = (uint8_t)action;
    } else if (rule->effect == EE_DOES_CHANGE && may_open(book, look, rule->result) &&
               !ee_rule_is_deadly(rule) && (!look->open || look->tool)) {
        /* What is held counts as a tool if its colour matches, or bare hands have failed. */
        const bool needed = hand % 2 || book->rules[look - book->looks][0][action].tries;
        look->open = (uint8_t)action;
        look->tool = needed ? (uint8_t)hand : 0;
    }
}

void ee_rulebook_derive(ee_rulebook *book) {

    book->ground = book->put = 0;
    book->working = 0;
    memset(book->kills, 0, sizeof book->kills);
    for (int i = 1; i <= book->count; i++) {
        ee_look *look = &book->looks[i];
        const ee_act_rule *forward = &book->rules[i][0][EE_GO_FORWARD];
        *look =
            (ee_look){look->kind, look->state, look->plentiful, look->carried, lets_pass(forward)};
        if (look->walkable && look->carried) {
            book->ground = (uint8_t)i;
        }
    }
    for (int i = 1; i <= book->count; i++) {
        for (int hand = 0; hand < 2 * (book->count + 1); hand++) {
            for (int action = EE_GO_FORWARD; action < EE_LEARNER_ACTIONS; action++) {
                const ee_act_rule *rule = &book->rules[i][hand][action];
                book->kills[action] += !hand && ee_rule_is_deadly(rule);
                if (rule->works) {
                    derive_from(book, &book->looks[i], hand, action, rule);
                }
            }
        }
    }
    for (int i = 1; i <= book->count; i++) {
        ee_look *look = &book->looks[i];
        const bool inert = !(look->affords >> (EE_GO_FORWARD + 1));
        if (!book->ground && look->walkable && inert) {
            book->ground = (uint8_t)i; /* for now: the hand has never been empty */
        }
        look->scenery = i == book->ground || (look->plentiful && inert);
    }
}

/* All of a rule that ee_rulebook_derive reads. */
static unsigned gist(const ee_act_rule *rule) {
    return (unsigned)rule->result << 8 | rule->effect << 3 | (rule->tries > 0) << 2 |
           lets_pass(rule) << 1 | ee_rule_is_deadly(rule);
}

void ee_rulebook_add(ee_rulebook *book, int look, int hand, int action, ee_act_rule more) {
    ee_act_rule *rule = &book->rules[look][hand][action];
    const unsigned before = gist(rule);
    rule->tries += more.tries;
    rule->works += more.works;
    rule->wins += more.wins;
    rule->deaths += more.deaths;
    if (more.works) {
        rule->effect = more.effect;
        rule->result = more.effect == EE_DOES_CHANGE ? more.result : 0;
    }
    if (gist(rule) != before) {
        ee_rulebook_derive(book);
    }
}

void ee_rulebook_copy(ee_rulebook *out, const ee_rulebook *book) {
    memcpy(out, book, offsetof(ee_rulebook, rules) + (book->count + 1U) * sizeof book->rules[0]);
}
