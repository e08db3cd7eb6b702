/* The archive of episodes, and the search for a lexicon that would have foretold how they ended. */
#ifndef EE_AGENTS_LEARNER_REPLAY_H
#define EE_AGENTS_LEARNER_REPLAY_H

#include "agents/learner/mission.h"

enum {
    EE_STORY_EVENTS = 384,
    EE_STORIES = 2048
};

typedef enum ee_story_ending {
    EE_STORY_CUT,
    EE_STORY_WON,
    EE_STORY_DIED
} ee_story_ending;

/* One episode. If it was won or died, that was at its last event. */
typedef struct ee_story {
    ee_mission mission;
    ee_story_ending ending;
    int seen_count, count;
    ee_features seen[EE_THINGS]; /* the things on the last map */
    ee_event events[EE_STORY_EVENTS];
} ee_story;

/* It starts zeroed, and holds the latest stories. */
typedef struct ee_story_archive {
    size_t count;      /* ever added */
    int put;           /* the action that puts things down */
    int64_t allowance; /* of words and events to replay, which grows with the steps played */
    uint64_t random;
    bool kinds[EE_CODES], colours[EE_CODES]; /* that an event has shown */
    uint64_t words[EE_STORIES];              /* of each story, as bits modulo 64 */
    int errors[EE_STORIES];                  /* of the lexicon on each story */
    ee_story stories[EE_STORIES];
} ee_story_archive;

/* Adds a story to the counts of its words. */
void ee_lexicon_count(ee_lexicon *lexicon, const ee_story *story);
/* Files a fresh story, which counts towards the promotion of the meanings that foretold it. True if
 * it was won or died in a way that the lexicon did not foretell. */
bool ee_stories_add(ee_story_archive *archive, ee_lexicon *lexicon, const ee_story *story, int put,
                    uint64_t steps);
/* Revises the lexicon in the light of the latest story, and of a few older ones. */
void ee_stories_replay(ee_story_archive *archive, ee_lexicon *lexicon);
/* Gives a word a meaning, on trial, if replay shows it to be better. */
bool ee_stories_consider(ee_story_archive *archive, ee_lexicon *lexicon, int word,
                         ee_meaning meaning);

#endif
