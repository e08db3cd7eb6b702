#include "agents/learner/replay.h"

#include "base/splitmix64.h"

/* Errors and prices share one scale. A lexicon that lacks a meaning expects wins that do not come;
 * one with a wrong meaning misses wins, which is far worse. */
enum {
    MISSED_WIN = 100,
    MISSED_EARLIER_CLAUSE = 85,
    FATAL_GOAL = 12,
    FATAL_STEP = 8,
    FATAL_ABSENCE = 6,

    PROMOTED_PRICE = 8, /* of changing a promoted meaning */
    HOPELESS = 250,     /* a revision that is this far behind is replayed no further */

    FIRST_ALLOWANCE = 20000000,
    ALLOWANCE_A_STEP = 700,
    RIVAL_STORIES = 16,
    OLD_STORIES = 4 /* looked at again after each episode */
};

static const int prices[EE_MEANS_COUNT] = {
    [EE_MEANS_VERB] = 20, [EE_MEANS_KIND] = 5,   [EE_MEANS_COLOUR] = 5, [EE_MEANS_MARK] = 9,
    [EE_MEANS_THEN] = 9,  [EE_MEANS_AFTER] = 10, [EE_MEANS_BESIDE] = 9};

/* A meaning for every word, and by how much that beats the lexicon. */
typedef struct revision {
    ee_meaning meanings[EE_WORDS];
    int gain;
} revision;

static size_t held(const ee_story_archive *archive) {
    return archive->count < EE_STORIES ? archive->count : EE_STORIES;
}

static size_t draw(ee_story_archive *archive, size_t count) {
    return ee_splitmix64_below(&archive->random, count);
}

/* About 4 + 4 log2(1 + count). */
static int false_alarm_error(int count) {
    if (!count) {
        return 0;
    }
    const int bits = 31 - __builtin_clz((unsigned)count + 1);
    return 4 * bits + (4 * (count + 1) >> bits);
}

/* A mission is about things that are there. Otherwise any absurd goal would explain a death. */
static bool names_what_was_seen(const ee_mission_goal *goal, const ee_story *story) {
    bool all = true;
    for (int c = 0; c < goal->count && all; c++) {
        bool found = false;
        bool neighbour_found = false;
        for (int i = 0; i < story->seen_count; i++) {
            found |= ee_description_fits(goal->clauses[c].thing, story->seen[i]);
            neighbour_found |= ee_description_fits(goal->clauses[c].neighbour, story->seen[i]);
        }
        all = found && neighbour_found;
    }
    return all;
}

static int error_of(ee_story_archive *archive, const ee_meaning *meanings, const ee_story *story) {
    ee_mission_goal goal;
    ee_mission_parse(&goal, &story->mission, meanings, archive->put);
    archive->allowance -= story->mission.count + story->count;
    unsigned met = 0;
    int alarms = goal.count ? 0 : story->count;
    ee_progress last = EE_NO_PROGRESS;
    for (int i = 0; goal.count && i < story->count; i++) {
        alarms += last == EE_COMPLETES;
        last = ee_goal_advance(&goal, &met, &story->events[i]);
    }
    if (story->ending == EE_STORY_CUT) {
        return false_alarm_error(alarms + (last == EE_COMPLETES)) / 4;
    }
    const ee_event *event = &story->events[story->count - 1];
    if (story->ending == EE_STORY_WON) {
        if (last == EE_COMPLETES) {
            return false_alarm_error(alarms);
        }
        const bool fits = ee_goal_fitting(&goal, event) & ee_goal_stage(&goal, ~0U);
        return fits ? MISSED_EARLIER_CLAUSE : MISSED_WIN;
    }
    if (last == EE_COMPLETES || !goal.count) {
        return FATAL_GOAL;
    }
    if (!names_what_was_seen(&goal, story)) {
        return FATAL_ABSENCE;
    }
    /* To put a thing somewhere, it must be taken first. */
    const ee_clause *first = &goal.clauses[0];
    const bool fetched = first->puts && !event->faced && event->verb % 2 &&
                         ee_description_fits(first->thing, event->thing);
    return last == EE_ADVANCES || fetched ? FATAL_STEP : 0;
}

static bool same_meaning(ee_meaning a, ee_meaning b) {
    return a.role == b.role && a.value == b.value;
}

static revision unchanged(const ee_lexicon *lexicon) {
    revision change = {0};
    memcpy(change.meanings, lexicon->meanings, sizeof change.meanings);
    return change;
}

/* Keeps the better of two revisions. With a story in view, it must do better on that. */
static void weigh(ee_story_archive *archive, const ee_lexicon *lexicon, revision *best,
                  const revision *change, const ee_story *story) {
    const ee_meaning *meanings = change->meanings;
    if (story && error_of(archive, meanings, story) >= archive->errors[story - archive->stories]) {
        return;
    }
    uint64_t words = 0;
    int gain = 0;
    for (int word = 1; word <= lexicon->count; word++) {
        if (!same_meaning(meanings[word], lexicon->meanings[word])) {
            words |= 1ULL << word % 64;
            gain += prices[lexicon->meanings[word].role] - prices[meanings[word].role];
            gain -= lexicon->words[word].foretold >= EE_PROMOTION ? PROMOTED_PRICE : 0;
        }
    }
    for (size_t age = 1; age <= held(archive) && gain > -HOPELESS; age++) {
        const size_t i = (archive->count - age) % EE_STORIES;
        if (archive->words[i] & words) {
            gain += archive->errors[i] - error_of(archive, meanings, &archive->stories[i]);
        }
    }
    if (gain > best->gain) {
        *best = *change;
        best->gain = gain;
    }
}

static void score(ee_story_archive *archive, const ee_lexicon *lexicon, uint64_t words) {
    for (size_t i = 0; i < held(archive); i++) {
        if (archive->words[i] & words) {
            archive->errors[i] = error_of(archive, lexicon->meanings, &archive->stories[i]);
        }
    }
}

/* A word whose meaning changes is on trial again. */
static void adopt(ee_story_archive *archive, ee_lexicon *lexicon, const revision *change) {
    uint64_t words = 0;
    for (int word = 1; word <= lexicon->count; word++) {
        if (!same_meaning(change->meanings[word], lexicon->meanings[word])) {
            words |= 1ULL << word % 64;
            lexicon->meanings[word] = change->meanings[word];
            lexicon->words[word].foretold = 0;
        }
    }
    score(archive, lexicon, words);
}

bool ee_stories_consider(ee_story_archive *archive, ee_lexicon *lexicon, int word,
                         ee_meaning meaning) {
    revision best = {0};
    revision change = unchanged(lexicon);
    change.meanings[word] = meaning;
    weigh(archive, lexicon, &best, &change, NULL);
    if (best.gain) {
        adopt(archive, lexicon, &best);
    }
    return best.gain;
}

/* Each word once. */
static ee_mission distinct_words(const ee_mission *mission) {
    ee_mission distinct = {0};
    for (int i = 0; i < mission->count; i++) {
        if (mission->words[i] && !memchr(mission->words, mission->words[i], (size_t)i)) {
            distinct.words[distinct.count++] = mission->words[i];
        }
    }
    return distinct;
}

/* A word may mean any feature that has been met. Any other meaning takes a win with that word. */
static int list_meanings(ee_meaning *out, const ee_story_archive *archive, const ee_word *word) {
    int count = 0;
    for (int role = 0; role < EE_MEANS_COUNT; role++) {
        for (int value = 0; value < EE_CODES && ee_meaning_is_valid(role, value); value++) {
            bool possible = !role || word->wins;
            if (role == EE_MEANS_VERB) {
                possible = word->verbs[value];
            } else if (role == EE_MEANS_KIND || role == EE_MEANS_COLOUR) {
                possible = role == EE_MEANS_KIND ? archive->kinds[value] : archive->colours[value];
            }
            out[count] = (ee_meaning){(uint8_t)role, (uint8_t)value};
            count += possible;
        }
    }
    return count;
}

/* A word may take over another's meaning, trade with it, or take it from all words that have it. */
static void weigh_takeovers(ee_story_archive *archive, const ee_lexicon *lexicon, revision *best,
                            int word, int other, const ee_story *story) {
    const ee_meaning taken = lexicon->meanings[other];
    revision change = unchanged(lexicon);
    change.meanings[word] = taken;
    change.meanings[other] = lexicon->meanings[word];
    if (word < other && change.meanings[other].role) {
        weigh(archive, lexicon, best, &change, story);
    }
    change.meanings[other] = (ee_meaning){0};
    weigh(archive, lexicon, best, &change, story);
    bool shared = false;
    for (int third = 1; third <= lexicon->count; third++) {
        if (third != word && same_meaning(change.meanings[third], taken)) {
            change.meanings[third] = (ee_meaning){0};
            shared = true;
        }
    }
    if (shared) {
        weigh(archive, lexicon, best, &change, story);
    }
}

/* Makes the best change to the words of a story, and drops the meanings that it makes needless. */
static bool revise(ee_story_archive *archive, ee_lexicon *lexicon, const ee_story *story) {
    const ee_mission words = distinct_words(&story->mission);
    revision best = {0};
    for (int i = 0; i < words.count; i++) {
        const int word = words.words[i];
        ee_meaning meanings[3 * EE_CODES];
        const int count = list_meanings(meanings, archive, &lexicon->words[word]);
        revision change = unchanged(lexicon);
        for (int m = 0; m < count; m++) {
            change.meanings[word] = meanings[m];
            weigh(archive, lexicon, &best, &change, story);
        }
        for (int j = 0; j < words.count; j++) {
            if (i != j && lexicon->meanings[words.words[j]].role) {
                weigh_takeovers(archive, lexicon, &best, word, words.words[j], story);
            }
        }
    }
    if (!best.gain) {
        return false;
    }
    adopt(archive, lexicon, &best);
    for (int i = words.count - 1; i >= 0; i--) {
        if (lexicon->meanings[words.words[i]].role) {
            ee_stories_consider(archive, lexicon, words.words[i], (ee_meaning){0});
        }
    }
    return true;
}

static void explain(ee_story_archive *archive, ee_lexicon *lexicon, size_t index) {
    const ee_story *story = &archive->stories[index];
    bool revised = story->ending != EE_STORY_CUT;
    while (revised && archive->errors[index] && archive->allowance > -FIRST_ALLOWANCE) {
        revised = revise(archive, lexicon, story);
    }
}

static int total_error(const ee_story_archive *archive, const ee_lexicon *lexicon) {
    int total = 0;
    for (size_t i = 0; i < held(archive); i++) {
        total += archive->errors[i];
    }
    for (int word = 1; word <= lexicon->count; word++) {
        total += prices[lexicon->meanings[word].role];
    }
    return total;
}

/* Wrong meanings can prop each other up, so that no one change helps. A rival lexicon forgets some
 * words of a story, learns them again from the archive, and is kept only if it does better. */
static void try_rival(ee_story_archive *archive, ee_lexicon *lexicon, size_t index) {
    const int before = total_error(archive, lexicon);
    const revision champion = unchanged(lexicon);
    uint32_t foretold[EE_WORDS];
    for (int word = 0; word < EE_WORDS; word++) {
        foretold[word] = lexicon->words[word].foretold;
    }
    const ee_mission words = distinct_words(&archive->stories[index].mission);
    const size_t kept = draw(archive, 3); /* thirds */
    revision rival = champion;
    for (int i = 0; i < words.count; i++) {
        if (draw(archive, 3) >= kept) {
            rival.meanings[words.words[i]] = (ee_meaning){0};
        }
    }
    /* One meaning moves at random, or the same first steps would lead to the same end. */
    const int from = words.words[draw(archive, (size_t)words.count)];
    rival.meanings[words.words[draw(archive, (size_t)words.count)]] = champion.meanings[from];
    adopt(archive, lexicon, &rival);
    explain(archive, lexicon, index);
    for (int i = 0; i < RIVAL_STORIES; i++) {
        explain(archive, lexicon, draw(archive, held(archive)));
    }
    if (total_error(archive, lexicon) >= before) {
        adopt(archive, lexicon, &champion);
    }
    for (int word = 0; word < EE_WORDS; word++) {
        if (same_meaning(lexicon->meanings[word], champion.meanings[word])) {
            lexicon->words[word].foretold = foretold[word];
        }
    }
}

bool ee_stories_add(ee_story_archive *archive, ee_lexicon *lexicon, const ee_story *story, int put,
                    uint64_t steps) {
    if (put != archive->put) {
        archive->put = put;
        score(archive, lexicon, UINT64_MAX);
    }
    archive->allowance += (int64_t)steps * ALLOWANCE_A_STEP;
    const size_t index = archive->count++ % EE_STORIES;
    memcpy(&archive->stories[index], story,
           offsetof(ee_story, events) + (size_t)story->count * sizeof *story->events);
    archive->errors[index] = error_of(archive, lexicon->meanings, story);
    for (int i = 0; i < story->count; i++) {
        archive->kinds[story->events[i].thing.kind] = true;
        archive->colours[story->events[i].thing.colour] = true;
    }
    archive->words[index] = 0;
    const ee_mission words = distinct_words(&story->mission);
    for (int i = 0; i < words.count; i++) {
        const int word = words.words[i];
        archive->words[index] |= 1ULL << word % 64;
        lexicon->words[word].foretold += story->ending == EE_STORY_WON && !archive->errors[index] &&
                                         lexicon->meanings[word].role;
    }
    return story->ending != EE_STORY_CUT && archive->errors[index];
}

void ee_stories_replay(ee_story_archive *archive, ee_lexicon *lexicon) {
    const size_t index = (archive->count - 1) % EE_STORIES;
    const ee_story *story = &archive->stories[index];
    const bool surprised = archive->errors[index] || story->ending != EE_STORY_WON;
    explain(archive, lexicon, index);
    for (int i = 0; surprised && i < OLD_STORIES; i++) {
        explain(archive, lexicon, draw(archive, held(archive)));
    }
    if (story->ending != EE_STORY_CUT && archive->errors[index] && archive->words[index] &&
        archive->allowance > -FIRST_ALLOWANCE / 2) {
        try_rival(archive, lexicon, index);
    }
}

static void count_features(ee_word *word, ee_features thing) {
    word->kinds[thing.kind]++;
    word->colours[thing.colour]++;
}

void ee_lexicon_count(ee_lexicon *lexicon, const ee_story *story) {
    const ee_mission words = distinct_words(&story->mission);
    for (int i = 0; i < words.count; i++) {
        ee_word *word = &lexicon->words[words.words[i]];
        word->episodes++;
        word->deaths += story->ending == EE_STORY_DIED;
        for (int e = 0; e < story->count; e++) {
            word->tried[story->events[e].verb]++;
        }
        if (story->ending == EE_STORY_WON) {
            const ee_event *last = &story->events[story->count - 1];
            word->wins++;
            word->verbs[last->verb]++;
            count_features(word, last->thing);
            for (int n = 0; n < last->neighbour_count; n++) {
                count_features(word, last->neighbours[n]);
            }
        }
    }
}
