/* A BabyAI mission as text. */
#include "worlds/minigrid/babyai/level.h"

static const char *const verbs[] = {"go to ", "pick up ", "open ", "put "};
static const char *const locations[] = {"", " on your left", " on your right", " in front of you",
                                        " behind you"};
static const char next_to[] = " next to ";
static const char together[] = " and ";
static const char before[] = ", then ";
static const char after[] = " after you ";

static const char *noun(int kind) {
    switch (kind) {
    case EE_BABYAI_ANY_KIND:
        return "object";
    case EE_BABYAI_DOOR:
        return "door";
    default:
        return ee_grid_object_names[kind - EE_GRID_KEY];
    }
}

/* These return the end of the text. */

static char *spell_description(char *out, ee_babyai_description description) {
    out = stpcpy(out, description.several ? "a " : "the ");
    if (description.colour != EE_BABYAI_ANY_COLOUR) {
        out = stpcpy(stpcpy(out, ee_grid_colour_names[description.colour]), " ");
    }
    return stpcpy(stpcpy(out, noun(description.kind)), locations[description.location]);
}

static char *spell_clause(char *out, const ee_babyai_task *task, int clause) {
    int verb = 0;
    while (!(task->clauses[verb] >> clause & 1)) {
        verb++;
    }
    out = spell_description(stpcpy(out, verbs[verb]), task->descriptions[clause]);
    if (verb == EE_BABYAI_PUT_NEXT) {
        out =
            spell_description(stpcpy(out, next_to), task->descriptions[EE_BABYAI_CLAUSES + clause]);
    }
    return out;
}

void ee_babyai_spell(const ee_babyai_task *task, char out[EE_MINIGRID_MISSION_SIZE]) {
    const char *const joints[] = {task->reversed ? after : before, together};
    char *end = out;
    *end = '\0';
    for (int i = 0; i < EE_BABYAI_CLAUSES; i++) {
        const int clause = task->reversed ? i ^ EE_BABYAI_LAST_PART : i;
        if (ee_babyai_all_clauses(task) >> clause & 1) {
            end = spell_clause(stpcpy(end, end == out ? "" : joints[i % 2]), task, clause);
        }
    }
}

int ee_babyai_longest_mission(const ee_babyai_level *level) {
    const size_t clauses = (size_t)level->clauses;
    const size_t location = level->locations ? strlen(locations[EE_BABYAI_FRONT]) : 0;
    size_t letters = clauses * (strlen("pick up the purple object") + location);
    if (level->puts) {
        letters = clauses * (strlen("put the purple ball next to the purple door") + 2 * location);
    }
    if (clauses > 1) {
        letters += strlen(level->reverses ? after : before) + (clauses - 2) * strlen(together);
    }
    return (int)letters;
}
