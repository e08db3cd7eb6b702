/* The MuJoCo backend. Its first argument is the path of libmujoco. It loads the worlds that
 * ee_effective_mjcf writes: static boxes, two sensors for each, and one free body. */
#include "mujoco/library.h"
#include "service.h"

#include <dlfcn.h>
#include <string.h>

/* The state of one free joint, as mj_getState lays it out. */
enum {
    MOTION = MUJOCO_TIME | MUJOCO_QPOS | MUJOCO_QVEL,
    TIME = 0,
    POSITION = 1,
    VELOCITY = 8,
    MOTION_SIZE = 14,
    FREEDOMS = 6
};

typedef struct physics {
#define DECLARE(result, name, parameters) __typeof__(result parameters) *(name);
    MUJOCO_FUNCTIONS(DECLARE)
    struct mjModel_ *model;
    struct mjData_ *data;
    int boxes, rig_body;
    double gravity[3];
    double rays[EE_RAY_COUNT][3];
} physics;

static void *find_function(void *library, const char *name) {
    void *function = dlsym(library, name);
    if (!function) {
        service_abort("this MuJoCo is older than 3.5; it lacks", name);
    }
    return function;
}

static void open_library(physics *self, const char *path) {
    void *library = dlopen(path, RTLD_NOW);
    if (!library) {
        service_abort("cannot load MuJoCo", dlerror());
    }
#define FIND(result, name, parameters) self->name = find_function(library, #name);
    MUJOCO_FUNCTIONS(FIND)
    ee_ray_directions(self->rays);
}

static const double *sensor(const physics *self, int index, double spare[3]) {
    const double *values = self->mj_readSensor(self->model, self->data, index, 0, spare, 0);
    return values ? values : spare;
}

static void look(const physics *self, service *wire) {
    double motion[MOTION_SIZE];
    self->mj_getState(self->model, self->data, motion, MOTION);
    service_scene scene = {.time_ns = llround(motion[TIME] * 1e9)};
    memcpy(scene.gravity, self->gravity, sizeof scene.gravity);
    const int geom = self->mju_str2Type("geom");
    for (const char *name; scene.count < SERVICE_MOST_ENTITIES &&
                           (name = self->mj_id2name(self->model, geom, scene.count));) {
        const int i = scene.count++;
        double spare[3];
        snprintf(scene.entities[i].name, sizeof scene.entities[i].name, "%s", name);
        memcpy(scene.entities[i].position,
               i < self->boxes ? sensor(self, 2 * i, spare) : motion + POSITION, sizeof spare);
    }
    service_describe(wire, &scene);
}

/* At rest, the force that would hold the rig still is its weight. */
static void weigh(physics *self) {
    double bias[FREEDOMS];
    self->mj_forward(self->model, self->data);
    self->mj_rne(self->model, self->data, 0, bias);
    for (int axis = 0; axis < 3; axis++) {
        self->gravity[axis] = -bias[axis] / self->mj_getTotalmass(self->model);
    }
}

static void load(physics *self, service *wire) {
    self->mj_deleteData(self->data);
    self->mj_deleteModel(self->model);
    self->data = NULL;
    char error[1000] = "";
    struct mjSpec_ *spec = self->mj_parseXMLString(wire->world, NULL, error, sizeof error);
    self->model = spec ? self->mj_compile(spec, NULL) : NULL;
    if (spec) {
        snprintf(error, sizeof error, "%s", self->mjs_getError(spec));
        self->mj_deleteSpec(spec);
    }
    if (!self->model) {
        service_refuse(wire, error);
        return;
    }
    self->boxes = self->mj_name2id(self->model, self->mju_str2Type("geom"), "rig");
    self->rig_body = self->mj_name2id(self->model, self->mju_str2Type("body"), "rig");
    if (self->boxes < 0 || self->mj_stateSize(self->model, MOTION) != MOTION_SIZE ||
        self->mj_stateSize(self->model, MUJOCO_QFRC_APPLIED) != FREEDOMS) {
        service_refuse(wire, "the world does not have the rig as its one moving body");
        return;
    }
    self->data = self->mj_makeData(self->model);
    weigh(self);
    look(self, wire);
}

static void step(const physics *self, service *wire) {
    const double force[FREEDOMS] = {wire->force[0], wire->force[1], wire->force[2]};
    self->mj_setState(self->model, self->data, force, MUJOCO_QFRC_APPLIED);
    service_rig rig;
    rig.touching = 0;
    for (long i = 0; i < wire->steps; i++) {
        self->mj_step(self->model, self->data);
        for (int box = 0; box < self->boxes; box++) {
            double spare[3];
            rig.touching |= (uint64_t)(*sensor(self, 2 * box + 1, spare) > 0) << box;
        }
    }
    double motion[MOTION_SIZE];
    self->mj_getState(self->model, self->data, motion, MOTION);
    /* The clock is a sum of doubles, whose error reaches a nanosecond within minutes. */
    rig.time_ns = llround(motion[TIME] * 1e6) * 1000;
    memcpy(rig.position, motion + POSITION, sizeof rig.position);
    memcpy(rig.velocity, motion + VELOCITY, sizeof rig.velocity);
    for (int i = 0; wire->sense && i < EE_RAY_COUNT; i++) {
        int geom;
        const double range = self->mj_ray(self->model, self->data, rig.position, self->rays[i],
                                          NULL, true, self->rig_body, &geom, NULL);
        rig.ranges[i] = range < 0 || range > EE_RAY_METRES ? EE_RAY_METRES : range;
    }
    service_report(wire, &rig);
}

int main(int count, char **arguments) {
    if (count < 2) {
        service_abort("usage", "give the path of libmujoco");
    }
    service wire;
    service_open(&wire);
    physics self = {0};
    open_library(&self, arguments[1]);
    while (service_read(&wire) != SERVICE_END) {
        if (wire.verb == SERVICE_HELLO) {
            service_greet(&wire, "MuJoCo", self.mj_versionString(), "");
        } else if (wire.verb == SERVICE_LOAD) {
            load(&self, &wire);
        } else if (!self.data) {
            service_abort("cannot go on", "no world is loaded");
        } else if (wire.verb == SERVICE_LOOK) {
            look(&self, &wire);
        } else {
            step(&self, &wire);
        }
    }
    return 0;
}
