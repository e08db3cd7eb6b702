/* What missions mean. A lexicon gives each word at most one meaning, and so turns a mission into a
 * goal: clauses, each a verb and what it is done to, in stages. Nothing here knows of squares. */
#ifndef EE_AGENTS_LEARNER_MISSION_H
#define EE_AGENTS_LEARNER_MISSION_H

#include "agents/learner/senses.h"

enum {
    EE_WORDS = 256, /* 0 stands for any word that the lexicon lacks */
    EE_WORD_SIZE = 64,
    EE_MISSION_WORDS = 96,
    EE_CLAUSES = 6,
    EE_CODES = 256,
    EE_THINGS = 64,  /* in one episode; 0 is none */
    EE_PROMOTION = 5 /* the fresh wins that a meaning must foretell */
};

/* A verb is twice an action, plus 1 if the action must work; or it is to face a thing. */
enum {
    EE_VERB_FACE = 1,
    EE_VERB_ENTER = 2 * EE_GO_FORWARD + 1,
    EE_VERBS = 2 * EE_LEARNER_ACTIONS
};

/* Bits. The first four say where in the first room a thing lay, from the first pose. */
enum {
    EE_MARK_AHEAD = 1,
    EE_MARK_RIGHT = 2,
    EE_MARK_BEHIND = 4,
    EE_MARK_LEFT = 8,
    EE_MARK_TWIN = 16, /* another like it has been seen */
    EE_MARK_COUNT = 5
};

typedef enum ee_word_role {
    EE_MEANS_NOTHING,
    EE_MEANS_VERB,
    EE_MEANS_KIND,
    EE_MEANS_COLOUR,
    EE_MEANS_MARK,   /* the value is the number of a bit */
    EE_MEANS_THEN,   /* what follows is due later */
    EE_MEANS_AFTER,  /* what follows is due earlier */
    EE_MEANS_BESIDE, /* what follows is the thing to put it beside */
    EE_MEANS_COUNT
} ee_word_role;

typedef struct ee_meaning {
    uint8_t role, value;
} ee_meaning;

/* Of the episodes whose mission had the word. */
typedef struct ee_word {
    char text[EE_WORD_SIZE];
    uint32_t foretold; /* wins, since it got its meaning */
    uint32_t episodes, wins, deaths;
    uint32_t tried[EE_VERBS];
    uint32_t verbs[EE_VERBS], kinds[EE_CODES], colours[EE_CODES]; /* in a win's last event */
} ee_word;

typedef struct ee_lexicon {
    int count;
    ee_meaning meanings[EE_WORDS];
    ee_word words[EE_WORDS];
} ee_lexicon;

typedef struct ee_mission {
    int count;
    uint8_t words[EE_MISSION_WORDS];
} ee_mission;

typedef struct ee_features {
    uint8_t kind, colour, marks;
} ee_features;

/* A step that had to do with a thing. */
typedef struct ee_event {
    uint8_t verb;
    bool faced; /* the thing is ahead afterwards */
    uint8_t neighbour_count;
    ee_features thing, neighbours[3]; /* those of a thing that was put down */
} ee_event;

/* A kind or colour of -1 is any. */
typedef struct ee_description {
    int16_t kind, colour;
    uint8_t marks;
} ee_description;

typedef struct ee_clause {
    uint8_t verb;
    bool puts;
    int stage;
    ee_description thing, neighbour;
} ee_clause;

typedef struct ee_mission_goal {
    int count; /* 0 if no word is known as a verb */
    ee_clause clauses[EE_CLAUSES];
} ee_mission_goal;

typedef enum ee_progress {
    EE_NO_PROGRESS,
    EE_ADVANCES,
    EE_COMPLETES
} ee_progress;

static inline bool ee_meaning_is_valid(int role, int64_t value) {
    static const int limits[EE_MEANS_COUNT] = {1, EE_VERBS, EE_CODES, EE_CODES, EE_MARK_COUNT,
                                               1, 1,        1};
    return value >= 0 && value < limits[role];
}

/* The number of a word, or 0. */
int ee_lexicon_find(const ee_lexicon *lexicon, const char *text, size_t size);
/* Splits a text at its spaces. New words join `growing`, which is the same lexicon or NULL. */
ee_mission ee_mission_split(const ee_lexicon *lexicon, ee_lexicon *growing, const char *text,
                            size_t size);
/* `put` is the action that puts things down. */
void ee_mission_parse(ee_mission_goal *out, const ee_mission *mission, const ee_meaning *meanings,
                      int put);

static inline bool ee_description_fits(ee_description wanted, ee_features thing) {
    return (wanted.kind < 0 || wanted.kind == thing.kind) &&
           (wanted.colour < 0 || wanted.colour == thing.colour) && !(wanted.marks & ~thing.marks);
}

/* Sets of clauses are bits. These are the clauses of the first stage that is not all met, or of
 * the last. */
unsigned ee_goal_stage(const ee_mission_goal *goal, unsigned met);
/* The clauses that an event fits, whatever their stage. */
unsigned ee_goal_fitting(const ee_mission_goal *goal, const ee_event *event);
ee_progress ee_goal_advance(const ee_mission_goal *goal, unsigned *met, const ee_event *event);

#endif
