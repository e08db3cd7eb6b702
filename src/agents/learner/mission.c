#include "agents/learner/mission.h"

#include <limits.h>

int ee_lexicon_find(const ee_lexicon *lexicon, const char *text, size_t size) {
    for (int i = 1; size < EE_WORD_SIZE && i <= lexicon->count; i++) {
        if (!lexicon->words[i].text[size] && memcmp(lexicon->words[i].text, text, size) == 0) {
            return i;
        }
    }
    return 0;
}

ee_mission ee_mission_split(const ee_lexicon *lexicon, ee_lexicon *growing, const char *text,
                            size_t size) {
    ee_mission mission = {0};
    for (size_t at = 0; at < size && mission.count < EE_MISSION_WORDS; at++) {
        const size_t start = at;
        while (at < size && (uint8_t)text[at] > ' ') {
            at++;
        }
        if (at == start) {
            continue;
        }
        int word = ee_lexicon_find(lexicon, text + start, at - start);
        if (!word && growing && growing->count < EE_WORDS - 1 && at - start < EE_WORD_SIZE) {
            word = ++growing->count;
            memcpy(growing->words[word].text, text + start, at - start);
        }
        mission.words[mission.count++] = (uint8_t)word;
    }
    return mission;
}

/* The first word for a kind counts, and the first for a colour. */
static void describe(ee_description *out, const ee_meaning *words, int from, int to) {
    *out = (ee_description){-1, -1};
    for (int i = to - 1; i >= from; i--) {
        if (words[i].role == EE_MEANS_KIND) {
            out->kind = words[i].value;
        } else if (words[i].role == EE_MEANS_COLOUR) {
            out->colour = words[i].value;
        } else if (words[i].role == EE_MEANS_MARK) {
            out->marks |= (uint8_t)(1U << words[i].value);
        }
    }
}

/* Until a word is known to part the two things of a clause, its middle does. */
static void add_clause(ee_mission_goal *goal, ee_clause clause, const ee_meaning *words, int from,
                       int to) {
    int middle = clause.puts ? (from + to + 1) / 2 : to;
    for (int i = to - 1; clause.puts && i >= from; i--) {
        middle = words[i].role == EE_MEANS_BESIDE ? i : middle;
    }
    describe(&clause.thing, words, from, middle);
    describe(&clause.neighbour, words, middle, to);
    if (goal->count < EE_CLAUSES) {
        goal->clauses[goal->count++] = clause;
    }
}

/* A verb starts a clause. So does a word of order, whose clause keeps the last verb until it gets
 * one of its own. Entering a thing ends an episode, so it is a whole goal. */
void ee_mission_parse(ee_mission_goal *out, const ee_mission *mission, const ee_meaning *meanings,
                      int put) {
    ee_meaning words[EE_MISSION_WORDS];
    ee_clause clause = {0};
    bool has_verb = false;
    int from = 0;
    out->count = 0;
    for (int i = 0; i < mission->count; i++) {
        const ee_meaning word = words[i] = meanings[mission->words[i]];
        if (word.role == EE_MEANS_VERB && word.value == EE_VERB_ENTER) {
            out->count = 0;
            add_clause(out, (ee_clause){EE_VERB_ENTER}, words, i, i);
            return;
        }
        const bool orders = word.role == EE_MEANS_THEN || word.role == EE_MEANS_AFTER;
        if (has_verb && (orders || word.role == EE_MEANS_VERB)) {
            add_clause(out, clause, words, from, i);
            from = i;
            has_verb = false;
        }
        if (orders) {
            clause.stage += word.role == EE_MEANS_THEN ? 1 : -1;
        } else if (word.role == EE_MEANS_VERB) {
            clause.verb = word.value;
            clause.puts = put && word.value == 2 * put + 1;
            has_verb = true;
        }
    }
    if (clause.verb) {
        add_clause(out, clause, words, from, mission->count);
    }
}

unsigned ee_goal_stage(const ee_mission_goal *goal, unsigned met) {
    int first = INT_MAX;
    int last = INT_MIN;
    for (int i = 0; i < goal->count; i++) {
        const int stage = goal->clauses[i].stage;
        first = !(met >> i & 1) && stage < first ? stage : first;
        last = stage > last ? stage : last;
    }
    unsigned clauses = 0;
    for (int i = 0; i < goal->count; i++) {
        clauses |= (unsigned)(goal->clauses[i].stage == (first < last ? first : last)) << i;
    }
    return clauses;
}

static bool fits(const ee_clause *clause, const ee_event *event) {
    if (!(clause->verb == EE_VERB_FACE ? event->faced : clause->verb == event->verb) ||
        !ee_description_fits(clause->thing, event->thing)) {
        return false;
    }
    bool placed = !clause->puts;
    for (int i = 0; i < event->neighbour_count; i++) {
        placed |= ee_description_fits(clause->neighbour, event->neighbours[i]);
    }
    return placed;
}

unsigned ee_goal_fitting(const ee_mission_goal *goal, const ee_event *event) {
    unsigned clauses = 0;
    for (int i = 0; i < goal->count; i++) {
        clauses |= (unsigned)fits(&goal->clauses[i], event) << i;
    }
    return clauses;
}

ee_progress ee_goal_advance(const ee_mission_goal *goal, unsigned *met, const ee_event *event) {
    const unsigned fitting = ee_goal_fitting(goal, event);
    const unsigned due = fitting ? fitting & ee_goal_stage(goal, *met) : 0;
    if (!due) {
        return EE_NO_PROGRESS;
    }
    const unsigned before = *met;
    *met |= due;
    /* Facing a thing lasts, so it also counts in a stage that this event begins. */
    const unsigned next = fitting & ee_goal_stage(goal, *met);
    for (int i = 0; i < goal->count; i++) {
        *met |= goal->clauses[i].verb == EE_VERB_FACE ? next & 1U << i : 0;
    }
    if (*met == (1U << goal->count) - 1) {
        return EE_COMPLETES;
    }
    return *met == before ? EE_NO_PROGRESS : EE_ADVANCES;
}
