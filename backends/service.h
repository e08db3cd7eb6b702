/* A physics backend's end of the wire (backends/README.md). It needs only the C library, since the
 * backends run in a sandbox, and it reads messages only as src/worlds/room/backend.c spells them.
 * Lengths are metres here and whole micrometres on the wire. */
#ifndef EE_BACKENDS_SERVICE_H
#define EE_BACKENDS_SERVICE_H

#include "worlds/room/rays.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    SERVICE_MOST_ENTITIES = 128
};

typedef enum service_verb {
    SERVICE_END,   /* the wire was closed */
    SERVICE_HELLO, /* answer with service_greet */
    SERVICE_LOAD,  /* replace the world; answer with service_describe or service_refuse */
    SERVICE_LOOK,  /* answer with service_describe */
    SERVICE_STEP   /* answer with service_report */
} service_verb;

typedef struct service {
    FILE *input;
    int output;
    char *line;
    size_t capacity;
    unsigned long long sequence;

    /* The request that was read last. */
    service_verb verb;
    const char *world;
    long steps;
    double force[3]; /* newtons on the rig's centre, in the world's frame */
    bool sense;      /* the report must hold the velocity and the ranges */
} service;

typedef struct service_rig {
    int64_t time_ns;
    double position[3], velocity[3];
    uint64_t touching; /* bit i: box i, in any of the steps asked for */
    double ranges[EE_RAY_COUNT];
} service_rig;

typedef struct service_scene {
    int64_t time_ns;
    double gravity[3];
    int count;
    struct {
        char name[32];
        double position[3];
    } entities[SERVICE_MOST_ENTITIES];
} service_scene;

/* Moves the wire off descriptor 1, so that what a library prints goes to standard error. */
void service_open(service *self);
service_verb service_read(service *self);

/* `source` tells builds of the backend apart, or is empty if it is built with the command. */
void service_greet(service *self, const char *engine, const char *version, const char *source);
void service_describe(service *self, const service_scene *scene);
void service_refuse(service *self, const char *reason);
void service_report(service *self, const service_rig *rig);

/* Ends the process, with the reason on standard error. */
__attribute__((noreturn)) void service_abort(const char *what, const char *detail);

#ifdef __cplusplus
}
#endif

#endif
