/* A sandbox's description, turned into bubblewrap's command line. */
#ifndef EE_PROCESS_PLAN_H
#define EE_PROCESS_PLAN_H

#include "process/identity.h"
#include "process/sandbox.h"

/* The descriptors that the command line names. */
enum {
    EE_PLAN_STATUS = 3,
    EE_PLAN_GATE = 4,
    EE_PLAN_FILTER = 5,
    EE_PLAN_SERVER = EE_IDENTITY_DESCRIPTOR + 1, /* a fork server's user namespace, or any file */
    EE_PLAN_FIRST_FILE                           /* the others follow in their order */
};

typedef struct ee_plan {
    ee_sandbox whole; /* the description, and what every sandbox shows */
    ee_identity identity;
    ee_buffer words;
    char **arguments;
    ee_stage *stages;
    size_t stage_count;
} ee_plan;

#define EE_PLAN_EMPTY ((ee_plan){.identity.mapping = -1})

ee_status ee_plan_make(ee_plan *plan, const ee_sandbox *sandbox, const char *const *command);
void ee_plan_free(ee_plan *plan);

#endif
