/* What worlds and agents have in common: what can be said of one from its entry in a protocol
 * alone, and what it is told about the machine that it runs on. */
#ifndef EE_CONTRACT_FACTS_H
#define EE_CONTRACT_FACTS_H

#include "base/fields.h"
#include "base/memo.h"
#include "base/warnings.h"

enum {
    EE_METRIC_LIMIT = 32
};

/* A result is replayed and judged by the rules of its format, which is its lock's.
 * docs/reference/formats.md lists how they differ. */
typedef enum ee_result_format {
    EE_FORMAT_CURRENT = 0,
    EE_FORMAT_1 = 1
} ee_result_format;

/* An episode's value lies in low..high. A side with no bound is infinite. */
typedef struct ee_metric {
    const char *name; /* static, or borrowed from the entry */
    double low, high;
    const char *meaning; /* static, for the page; or NULL */
} ee_metric;

typedef struct ee_metrics {
    size_t count;
    ee_metric items[EE_METRIC_LIMIT];
} ee_metrics;

/* Refuses a bad or repeated name, the name of a fixed column, and too many. */
ee_status ee_metrics_add(ee_metrics *metrics, const char *name, double low, double high);

/* The metric's position, or -1. */
int ee_metrics_find(const ee_metrics *metrics, const char *name);

/* Adds a user's file or folder to `inputs`, an array of strings. The lock hashes it. A path
 * inside the protocol's folder is also copied into the result; an absolute one is not. A path
 * with ".." is refused. */
ee_status ee_inputs_add(json_t *inputs, const char *path);

typedef struct ee_host {
    const char *base;   /* the absolute folder that an entry's paths are relative to */
    const char *python; /* the interpreter for entries that name none, or NULL to search PATH */
    const char *const *private_paths; /* absolute; no sandbox may show one. NULL ends the list. */
    const _Atomic bool *stop; /* once set, a long wait should end with EE_INTERRUPTED; or NULL */
    ee_memo *memo;            /* lasts as long as the run; or NULL, which is slower */
    ee_warnings *warnings;    /* or NULL */
    struct ee_fork_servers *fork_servers; /* last as long as the run; or NULL, which is slower */
    ee_result_format format;
    uint32_t step_limit; /* the loop truncates an episode at this step; 0 if there is no loop */
    bool pictures;       /* the world will be drawn. One that must prepare for that, and cannot,
                            does not open. */

    /* The protocol is a stranger's, so no program that it names may run outside a sandbox. For an
     * interpreter that it names, `stand_in` runs, or `python` if that is NULL. */
    bool stranger;
    const char *stand_in;
} ee_host;

#endif
