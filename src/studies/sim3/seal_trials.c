/* A rehearsal of sealing, with the public secret, on the seals that every exam uses. */
#include "studies/sim3/trials.h"

#include "evidence/seal.h"
#include "worlds/room/inventory.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define PUBLISHED_PROTOCOL "b3be07e1d4933a716fce9207bfdda33dcc799ec413e5f749c56b859ab86f6c45"

typedef struct rehearsal {
    const ee_sim3_trials *trials;
    ee_digest secret, salt;
    ee_inventory_row rows[EE_DROP_ROOMS];
    ee_seal_terms terms;
    ee_path folder;
} rehearsal;

static ee_status try_recipes(rehearsal *self) {
    ee_digest published;
    ee_hex_decode(published.bytes, EE_DIGEST_SIZE, PUBLISHED_PROTOCOL);
    const ee_digest commitment = ee_sim3_commitment(&published, &self->secret);
    EE_TRY(ee_sim3_observe(self->trials, "the commitment", "%s", ee_digest_hex(&commitment).text));
    uint64_t seed;
    EE_TRY(ee_sim3_seed(&seed, &self->secret, 'A', 0));
    EE_TRY(ee_sim3_observe(self->trials, "the seed of A0", "%016" PRIx64, seed));
    EE_TRY(ee_sim3_observe(self->trials, "the ids of A0 and B0", "%016" PRIx64 " %016" PRIx64,
                           ee_sim3_package_id(&self->secret, 'A', 0),
                           ee_sim3_package_id(&self->secret, 'B', 0)));
    int repeats = 0;
    for (size_t i = 0; i < EE_DROP_ROOMS; i++) {
        EE_TRY(ee_inventory_derive(&self->rows[i], &self->trials->protocol, &self->secret,
                                   ee_drop_split(i), i % 4));
        for (size_t j = 0; j < i; j++) {
            repeats += ee_digest_equal(&self->rows[i].fingerprint, &self->rows[j].fingerprint);
        }
    }
    return ee_sim3_observe(self->trials, "twelve derived rooms", "%d repeats", repeats);
}

static ee_status make_seal(rehearsal *self, const char *name) {
    self->folder = ee_path_join(self->trials->scratch, name);
    return ee_seal_create(self->folder.text, &self->terms, &self->secret);
}

static ee_status open_as(ee_seal *seal, const rehearsal *self, const char *run) {
    return ee_seal_open(seal, self->folder.text, &(ee_seal_opening){self->terms, run});
}

/* Notes how something ended, and the state that is then on the disk. */
static ee_status observe_state(const rehearsal *self, const char *trial, ee_status status) {
    char outcome[sizeof ee_last_error()->code];
    snprintf(outcome, sizeof outcome, "%s", ee_sim3_outcome(status));
    ee_seal_facts facts;
    EE_TRY(ee_seal_read(&facts, self->folder.text));
    return ee_sim3_observe(self->trials, trial, "%s, %s", outcome, ee_seal_state_name(facts.state));
}

static ee_status try_opening(const rehearsal *self, const char *trial, const char *run) {
    EE_AUTO(ee_seal_close) ee_seal seal = {0};
    return observe_state(self, trial, open_as(&seal, self, run));
}

static ee_status try_one_life(rehearsal *self) {
    EE_TRY(make_seal(self, "used once"));
    EE_AUTO(ee_seal_close) ee_seal seal = {0};
    const ee_status opened = open_as(&seal, self, "first");
    EE_TRY(observe_state(self, "one opening", opened));
    if (opened != EE_OK) {
        return EE_OK;
    }
    /* The inventory is made again from the secret that the seal gave up. */
    ee_inventory_row rows[EE_DROP_ROOMS];
    for (size_t i = 0; i < EE_DROP_ROOMS; i++) {
        EE_TRY(ee_inventory_derive(&rows[i], &self->trials->protocol, &seal.secret,
                                   ee_drop_split(i), i % 4));
    }
    const ee_digest *committed = &seal.facts.terms.inventory;
    EE_TRY(observe_state(self, "the revealed inventory",
                         ee_inventory_verify(committed, &self->salt, rows, EE_DROP_ROOMS)));
    rows[0].package = rows[1].package;
    EE_TRY(observe_state(self, "a swapped room",
                         ee_inventory_verify(committed, &self->salt, rows, EE_DROP_ROOMS)));
    EE_TRY(observe_state(self, "a finished run", ee_seal_consume(&seal)));
    ee_seal_close(&seal);
    return try_opening(self, "reopening", "first");
}

static ee_status try_other_inventory(rehearsal *self) {
    EE_TRY(make_seal(self, "other inventory"));
    rehearsal other = *self;
    EE_TRY(ee_inventory_commit(&other.terms.inventory, &self->salt, other.rows, EE_DROP_ROOMS - 1));
    return try_opening(&other, "opening with another inventory", "first");
}

/* A process of its own, which opens the seal on a signal, says how that went, and holds on. */
typedef struct opener {
    pid_t pid;
    int said;
    char outcome[sizeof(((ee_error *)NULL)->code)];
} opener;

static void kill_opener(opener *process) {
    if (process->pid > 0) {
        kill(process->pid, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(process->pid, NULL, 0));
        ee_close(&process->said);
    }
    process->pid = 0;
}

static ee_status start_opener(opener *process, const rehearsal *self, const char *run, int gun) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return ee_fail_errno("make a pipe to", "a second process");
    }
    process->said = ends[0];
    process->pid = fork();
    if (process->pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        ee_seal seal = {0};
        if (TEMP_FAILURE_RETRY(read(gun, &(char){0}, 1)) == 1) {
            dprintf(ends[1], "%s", ee_sim3_outcome(open_as(&seal, self, run)));
        }
        close(ends[1]);
        for (;;) {
            pause();
        }
    }
    close(ends[1]);
    if (process->pid < 0) {
        close(ends[0]);
        return ee_fail_errno("start", "a second process");
    }
    return EE_OK;
}

typedef struct race {
    int gun[2];
    opener openers[2];
} race;

static void end_race(race *self) {
    for (int i = 0; i < 2; i++) {
        kill_opener(&self->openers[i]);
        ee_close(&self->gun[i]);
    }
}

/* Lets one or two processes open a new seal at the same moment, and then kills them. */
static ee_status try_processes(rehearsal *self, const char *trial, size_t count) {
    static const char *const runs[] = {"first", "second"};
    EE_TRY(make_seal(self, trial));
    EE_AUTO(end_race) race all = {{-1, -1}};
    if (pipe2(all.gun, O_CLOEXEC) != 0) {
        return ee_fail_errno("make a pipe to", "a second process");
    }
    for (size_t i = 0; i < count; i++) {
        EE_TRY(start_opener(&all.openers[i], self, runs[i], all.gun[0]));
    }
    EE_TRY(ee_write_all(all.gun[1], "go", count, "a pipe"));
    int opened = 0;
    int busy = 0;
    for (size_t i = 0; i < count; i++) {
        char *outcome = all.openers[i].outcome;
        const size_t room = sizeof all.openers[i].outcome - 1;
        if (TEMP_FAILURE_RETRY(read(all.openers[i].said, outcome, room)) < 0) {
            return ee_fail_errno("hear from", "a second process");
        }
        opened += strcmp(outcome, "ok") == 0;
        busy += strcmp(outcome, "seal_busy") == 0;
    }
    return ee_sim3_observe(self->trials, trial, "%d opened, %d seal_busy", opened, busy);
}

ee_status ee_sim3_try_sealing(const ee_sim3_trials *trials) {
    rehearsal self = {trials, ee_seal_rehearsal_secret(), .terms.protocol = trials->protocol};
    EE_TRY(ee_random_secret(self.salt.bytes, EE_DIGEST_SIZE));
    EE_TRY(try_recipes(&self));
    EE_TRY(ee_inventory_commit(&self.terms.inventory, &self.salt, self.rows, EE_DROP_ROOMS));
    EE_TRY(try_one_life(&self));
    EE_TRY(try_other_inventory(&self));
    EE_TRY(try_processes(&self, "two processes at once", 2));
    EE_TRY(try_processes(&self, "a process that is then killed", 1));
    EE_TRY(try_opening(&self, "resuming the killed run", "first"));
    EE_TRY(try_opening(&self, "another run after the kill", "second"));
    return try_opening(&self, "the killed run after that", "first");
}
