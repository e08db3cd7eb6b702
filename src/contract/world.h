/* The World interface.
 *
 * A kind turns an entry of a protocol's "worlds" into a world. The world is the fixed description;
 * everything that an episode changes is in a state of `state_size` bytes, which the caller owns,
 * aligns to 64 and zeroes once. A batch is several states of one world. One thread uses a world at
 * a time. An episode depends on its seed and actions alone. */
#ifndef EE_CONTRACT_WORLD_H
#define EE_CONTRACT_WORLD_H

#include "contract/facts.h"
#include "contract/space.h"
#include "page/page.h"

#include <stdlib.h>

/* The caller sets `observation`, and before each call reward 0, cost 1 and both flags false. */
typedef struct ee_step {
    void *observation;
    double reward;
    uint32_t cost; /* what this adds to the episode's `steps` */
    bool terminated, truncated;

    /* The caller's, empty before each call. Only a world whose entry asks for them fills them. */
    ee_buffer *info;  /* a JSON object for the agent */
    ee_buffer *error; /* what the world raised, which ends the episode; the rest is left as it is */
} ee_step;

/* What becomes of an action that lies outside the space, or that the world vetoes. */
typedef enum ee_illegal_rule {
    EE_ILLEGAL_FAIL,
    EE_ILLEGAL_CLIP,
    EE_ILLEGAL_PASS
} ee_illegal_rule;

/* For the fields of a kind that can fill ee_step.error. */
#define EE_ON_ERROR_FIELD                                                                          \
    {                                                                                              \
        "on_error", EE_FIELD_TEXT, .choices = (const char *const[]) {                              \
            "stop", "fail", NULL                                                                   \
        }                                                                                          \
    }

typedef struct ee_world ee_world;

enum {
    EE_STEPS_AT_ONCE = 64
};

/* The arguments of one call of `step`. */
typedef struct ee_step_order {
    void *state;
    ee_step *out;
    const void *action;
} ee_step_order;

/* A failure of any method is ours, not the agent's, and stops the run. */
typedef struct ee_world_methods {
    ee_status (*reset)(ee_world *world, void *state, ee_step *out, uint64_t seed);
    /* The episode has not ended. The action lies in the action space, unless `takes_any_action`. */
    ee_status (*step)(ee_world *world, void *state, ee_step *out, const void *action);
    /* Writes success, then the world's own metrics in the order of its facts. NaN stands for no
     * value. It is called when the episode stops, which may be before the world ended it. */
    void (*measure)(const ee_world *world, const void *state, double *out);

    /* The rest may be NULL. */

    /* Frees what the kind's own members hold. The spaces and the struct are freed after it. */
    void (*release)(ee_world *world);
    /* A world in another process may only queue its resets and steps, keeping the pointers. This
     * carries them out in one exchange. The caller settles before it reads any ee_step. */
    ee_status (*settle)(ee_world *world);
    /* A faster way to do what `step` would for each of up to EE_STEPS_AT_ONCE states. */
    void (*step_many)(ee_world *world, const ee_step_order *orders, size_t count);
    /* NULL if the action is legal in this state, or a phrase that says why not. */
    const char *(*veto)(const ee_world *world, const void *state, const void *action);
    /* Replaces `out` with the info for a native agent (see ee_agent). It is not hashed. */
    ee_status (*native_info)(ee_world *world, const void *state, ee_buffer *out);
    /* Hashes all that tells this start from another, hidden parts included, but not the state of
     * a random generator. By default the first observation stands for the start. */
    void (*hash_start)(const ee_world *world, const void *state, ee_hasher *hasher);
    /* The state as lines of plain text, and as a picture whose pixels the caller frees. */
    void (*draw_text)(const ee_world *world, const void *state, ee_buffer *out);
    ee_status (*draw_rgb)(const ee_world *world, const void *state, uint8_t **pixels, size_t *width,
                          size_t *height);
    /* For the lock: the versions and hashes of the outside software that it runs on, with no path
     * or other detail that differs on another machine with the same files. */
    ee_status (*environment)(ee_world *world, json_t **out);
    /* After `measure`: a new object with what else a study must know of the episode, which is kept
     * as cell/notes.h says. Times and the like go under its key "host". */
    ee_status (*note)(ee_world *world, const void *state, json_t **out);
} ee_world_methods;

/* The first member of each kind's own struct, which is allocated. */
struct ee_world {
    const ee_world_methods *methods;
    ee_space *observation_space;
    ee_space *action_space;
    size_t state_size;
    bool takes_any_action; /* it can be passed one outside its space's bounds and characters */
    double frame_rate;     /* of its pictures, a second; 0 if it has none of its own */
};

/* `describe` finds it with no metrics, no bounds and an empty array of inputs. */
typedef struct ee_world_facts {
    ee_metric steps, episode_return; /* only their bounds are read */
    ee_metrics metrics;
    ee_illegal_rule illegal; /* but for "fail", the last metric is the loop's count of them */
    bool has_toolkit;        /* a native agent may play it; see ee_agent */
    uint64_t cases; /* if not 0, the world lists its cases, and a seed is the number of one */
    json_t *inputs; /* see ee_inputs_add */
} ee_world_facts;

/* One arm's first episode of block 0, as its trace has it. A stranger may have written it. */
typedef struct ee_shown_episode {
    const char *arm;
    size_t turns, action_size;
    const void *actions;   /* `turns` values of `action_size` bytes */
    const double *rewards; /* `turns` of them */
    const double *values;  /* steps, return, success, then the world's own metrics */
} ee_shown_episode;

/* A part of report.html that kinds of world can share. It opens no world. */
typedef struct ee_world_view {
    const char *title, *introduction;
    /* Called for each of the first 30 worlds that have this view, with the first 12 arms. */
    void (*draw)(ee_page *page, const char *world, const json_t *entry,
                 const ee_shown_episode *episodes, size_t count);
} ee_world_view;

typedef struct ee_world_kind {
    const char *key;        /* the key of an entry that selects this kind */
    const ee_field *fields; /* all keys of such an entry; both functions get a checked one */
    int rules;              /* raise it whenever a seed and actions would give another episode */
    bool foreign;           /* it runs outside code, so an audit replays it only when asked */

    /* For a kind that shares its key, as all built-in "id" worlds do: its ids, then NULL. */
    const char *(*id_at)(size_t index);
    /* For a kind whose key may be "*", which stands for a whole suite of worlds: a new object of
     * the suite's names, each with its own value for that key. May be NULL. */
    ee_status (*list_suite)(json_t **out, const json_t *entry, const char *base);
    /* Checks the entry further. It reads no file and starts no process. */
    ee_status (*describe)(ee_world_facts *facts, const json_t *entry);
    /* The entry and the host outlive the world. The caller closes it, even after a failure. */
    ee_status (*open)(ee_world **out, const json_t *entry, const ee_host *host);
    const ee_world_view *view; /* or NULL */
} ee_world_kind;

/* For `open`: whether there was memory for both spaces. */
static inline ee_status ee_world_check_spaces(const ee_world *world) {
    return world->observation_space && world->action_space ? EE_OK : EE_LACKING;
}

static inline void ee_world_close(ee_world **world) {
    ee_world *self = *world;
    if (!self) {
        return;
    }
    if (self->methods->release) {
        self->methods->release(self);
    }
    ee_space_free(&self->observation_space);
    ee_space_free(&self->action_space);
    free(self);
    *world = NULL;
}

#endif
