/* The Agent interface.
 *
 * A kind turns an entry of a protocol's "arms" into an agent, which plays one cell's episodes in
 * order. In a batch it plays one episode in each lane at once. One thread uses an agent at a time,
 * and that thread outlives it. */
#ifndef EE_CONTRACT_AGENT_H
#define EE_CONTRACT_AGENT_H

#include "contract/facts.h"
#include "contract/service.h"
#include "contract/space.h"

/* From `open`, `act` or `end`: the agent failed, which is a result. The error's code names the
 * failure and its message is kept as the detail. The agent is then closed, and a fresh one plays
 * the next episode. Any other failure is ours, and stops the run. */
#define EE_AGENT_FAILED ((ee_status)7)

/* All that an agent learns about one lane at one step. */
typedef struct ee_turn {
    uint32_t lane;
    bool first;    /* the episode starts here, and the reward is 0 */
    uint64_t seed; /* the agent's own for this episode; see ee_agent_setup */
    const void *observation;
    const ee_buffer *info; /* a JSON object; empty unless the world's entry has "info" */
    double reward;
    bool terminated, truncated; /* for `end`; neither is set after a failure */

    void *action; /* `act` fills it; the engine checks that it is legal */
    const char
        *illegal;  /* or `act` says here why the answer was no action; lasts until its next call */
    bool resigned; /* or, if its kind may, that it stops here; the episode keeps its score */
    double *metrics; /* `end` fills in a built-in agent's own, in the order of its facts */
} ee_turn;

/* What training leaves behind. It is the first member of each memory's own struct. Many threads
 * may read a memory at once; only a learning agent changes it. */
typedef struct ee_memory ee_memory;
typedef struct ee_memory_methods {
    const char *name;      /* of its kind */
    const char *extension; /* of its file, such as "jsonl" */
    /* The digest that vouches for all that it has learned. */
    ee_digest (*head)(const ee_memory *memory);
    ee_status (*write)(const ee_memory *memory, ee_buffer *out);
    /* As `write`, but in the format that a file's name asks for (memory_kind). */
    ee_status (*write_as)(const ee_memory *memory, ee_buffer *out, const char *path);
    /* Adds what another memory of its kind has learned. */
    ee_status (*merge)(ee_memory *memory, const ee_memory *more);
    /* Adds its sizes to an object, and its rules to a list unless that is NULL. */
    ee_status (*describe)(const ee_memory *memory, json_t *sizes, json_t *rules);
    void (*close)(ee_memory *memory);
} ee_memory_methods;
struct ee_memory {
    const ee_memory_methods *methods;
};

typedef struct ee_agent ee_agent;

typedef struct ee_agent_methods {
    /* One turn for each lane that is still playing, in lane order. */
    ee_status (*act)(ee_agent *agent, ee_turn *const *turns, size_t count);
    void (*close)(ee_agent *agent);

    /* The rest may be NULL. */

    /* The last observation and reward of each lane whose episode has just stopped. */
    ee_status (*end)(ee_agent *agent, ee_turn *const *turns, size_t count);
    /* As for a world; and the limits in force on this machine, for the result's host details. */
    ee_status (*environment)(ee_agent *agent, json_t **out, json_t **limits);
    /* As for a world, after `end`. It is not asked of an agent that failed or is "fresh". */
    ee_status (*note)(ee_agent *agent, uint32_t lane, json_t **out);
} ee_agent_methods;

/* The first member of each kind's own struct. */
struct ee_agent {
    const ee_agent_methods *methods;
    /* It is outside code that was written for its world's own toolkit. So it gets the world's
     * native_info, may resign, and is never vetoed unless the world's entry has "illegal". */
    bool native;
};

/* What the members point to outlives the agent. */
typedef struct ee_agent_setup {
    const ee_host *host;
    const ee_space *observation_space;
    const ee_space *action_space;
    size_t width;     /* lanes; 1 for a built-in agent */
    bool informed;    /* the world fills ee_turn.info */
    bool has_toolkit; /* as the world's facts say */

    /* Below 2^32, and unrelated to any world's seed. Where the arm has a "public_seed", which only
     * built-in agents may, this is that formula's value for the block, and each turn's seed is the
     * same or, if the formula says so, that plus the world's seed. */
    uint64_t seed;

    ee_memory *memory; /* or NULL; made by this agent's kind */
    bool learning;     /* a training episode, which adds to the memory */

    ee_service *service; /* model calls and receipts; NULL outside an exam, as in `play` */

    /* If the kind keeps logs: the folder to make for the episode in hand, or NULL for none. The
     * engine sets it anew before each episode, so the agent keeps a pointer to this struct. */
    const char *logs;
} ee_agent_setup;

/* `describe` finds it with no metrics and an empty array of inputs. */
typedef struct ee_agent_facts {
    ee_metrics metrics; /* only a built-in agent may have its own */
    json_t *inputs;     /* see ee_inputs_add */
    bool scripted;      /* the entry holds a script in place of a model */
    bool learns;        /* a built-in agent that learns through a cell */
} ee_agent_facts;

typedef struct ee_agent_kind {
    const char *key;        /* the key of an entry that selects this kind */
    const char *id;         /* and its value, for the built-in agents, which share "agent" */
    const char *summary;    /* one line for `echoexam list` */
    const ee_field *fields; /* the kind's keys of an entry; the engine's own are checked apart */
    int rules;              /* raise it whenever the same input would give other actions */
    bool foreign;           /* it runs outside code, so an audit reruns it only when asked */
    bool resigns;           /* see ee_turn.resigned */
    bool logs;              /* see ee_agent_setup.logs */
    bool calls_model;       /* a built-in agent that can use an arm's "model" */
    const char *effort;     /* a metric of its own that the report charts against steps, or NULL */

    /* Checks the entry further. It reads no file and starts no process. May be NULL. */
    ee_status (*describe)(ee_agent_facts *facts, const json_t *entry);
    /* Spaces that the agent cannot play are EE_BAD_INPUT (agent_unsuited). */
    ee_status (*open)(ee_agent **out, const json_t *entry, const ee_agent_setup *setup);
    /* An empty memory if `path` is NULL, else a stored one. NULL if the kind has no memory. */
    ee_status (*open_memory)(ee_memory **out, const char *path);
} ee_agent_kind;

static inline void ee_agent_close(ee_agent **agent) {
    if (*agent) {
        (*agent)->methods->close(*agent);
    }
    *agent = NULL;
}

static inline void ee_memory_close(ee_memory **memory) {
    if (*memory) {
        (*memory)->methods->close(*memory);
    }
    *memory = NULL;
}

#endif
