/* The Study interface: a run of several stages, named by a protocol's "study" entry.
 *
 * The engine knows a study only through ee_study, and a study knows the engine only through
 * ee_study_context. It keeps what it stores under study/, with evidence/records.h. */
#ifndef EE_PROTOCOL_STUDY_H
#define EE_PROTOCOL_STUDY_H

#include "base/parallel.h"
#include "llm/ledger.h"
#include "protocol/protocol.h"

/* A study's own agent. It gets every observation of an episode, and answers all but the last. */
typedef ee_status ee_practice_agent(void *user, ee_turn *turn);

/* A world in the engine's loop, whose episodes are recorded nowhere and have no step limit. */
typedef struct ee_practice ee_practice;
struct ee_practice {
    ee_world *world;
    /* Plays until the world ends the episode, or the agent resigns or fails (EE_AGENT_FAILED). */
    ee_status (*play)(ee_practice *practice, uint64_t seed, ee_practice_agent *agent, void *user);
    void (*close)(ee_practice *practice);
};

static inline void ee_practice_close(ee_practice **practice) {
    if (*practice) {
        (*practice)->close(*practice);
    }
    *practice = NULL;
}

typedef struct ee_study_context ee_study_context;
struct ee_study_context {
    const ee_protocol *protocol;
    const ee_host *host;
    const char *folder; /* the result's */
    const json_t *lock;
    ee_digest lock_digest;

    /* Plays a block's unfinished cells into their traces. NULL in `verify`, as is the next. */
    ee_status (*play)(ee_study_context *context, size_t block);
    /* Runs a protocol of its own into another folder, and gives its evidence digest. */
    ee_status (*run)(ee_digest *evidence, const char *protocol, const char *folder);
    /* The study's ledger, through which it calls the model. In `verify` it gives the recorded
     * replies. Ask once; the context owns it. */
    ee_status (*open_ledger)(ee_study_context *context, ee_ledger **out);
    /* The checked entry outlives the practice, which the caller closes even after a failure. */
    ee_status (*open_practice)(ee_practice **out, const ee_world_kind *kind, const json_t *entry,
                               const ee_host *host);
    /* The seeds that the world and the agent get for one of a cell's episodes. */
    ee_status (*seeds)(ee_study_context *context, uint64_t *world, uint64_t *agent,
                       const ee_cell *cell, size_t episode);
    /* Runs one long task, during which a wish to stop reaches the host's `stop`. */
    ee_status (*await)(ee_study_context *context, ee_task *task, void *user);
};

/* `verify` finds the containers empty, and the hasher started. */
typedef struct ee_study_findings {
    json_t *checks;      /* name: {"state": "pass", "fail" or "not_run", "detail": a sentence} */
    json_t *section;     /* report.json's "study" */
    json_t *limitations; /* sentences that join the protocol's */
    ee_hasher evidence;  /* add what was stored, less times and host details */
} ee_study_findings;

/* An edit of one file for the audit's self-test, and the code that must reject it. */
typedef struct ee_study_forgery ee_study_forgery;
struct ee_study_forgery {
    const char *name, *expected, *file;
    /* NULL removes the file. It gets a copy of its row, in which it may change the code. */
    ee_status (*change)(ee_study_forgery *row, json_t *document);
    const char *if_absent; /* why it is skipped where there is no such file */
    const char *skipped;   /* `change` says here why there is nothing to change */
};

struct ee_study {
    const char *name;
    const ee_field *fields; /* all keys of its entry, "name" included */
    int rules;
    const char *const *checks;         /* what a claim's "check" may name; NULL ends it */
    const char *audited;               /* what `verify` has shown, as a line of the audit */
    const ee_study_forgery *forgeries; /* a row with no name ends them */

    /* Checks that the parsed protocol suits the study. */
    ee_status (*check)(const ee_protocol *protocol);
    /* Plays every block and stores the rest of its evidence. After an interruption it is called
     * again on the same folder, and takes up where it was. */
    ee_status (*conduct)(ee_study_context *context);
    /* Only reads evidence, after the engine has checked the traces. The run calls it for its
     * report, and so does every audit. Evidence that contradicts itself is EE_BAD_EVIDENCE; a
     * result that falls short is a failed check. */
    ee_status (*verify)(ee_study_findings *out, ee_study_context *context);
    /* Its part of the page, which follows the claims. It is called after `verify`. */
    ee_status (*page)(ee_page *page, const json_t *section, const char *folder);

    /* The rest may be NULL. */

    /* Members to lay over the arm's entry for one cell, from what was stored; *out may stay NULL.
     * Any thread may call it. Without them, the entry must still open. */
    ee_status (*assign)(json_t **out, const ee_protocol *protocol, const char *folder,
                        const ee_cell *cell);
    /* The code with which `verify` rejects a changed reply, if the study calls a model. */
    const char *changed_reply;
};

#endif
