/* The part of MuJoCo's C API that the backend uses, from version 3.5 on.
 *
 * Only functions are used and no member of a struct, whose layout changes with each release. So
 * the backend is built without MuJoCo, and loads whichever one the user installs. A test compiles
 * these declarations against MuJoCo's own header. */
#ifndef EE_BACKENDS_MUJOCO_LIBRARY_H
#define EE_BACKENDS_MUJOCO_LIBRARY_H

#include <stdbool.h>

struct mjSpec_;
struct mjModel_;
struct mjData_;
struct mjVFS_;

/* X(result, name, parameters) */
#define MUJOCO_FUNCTIONS(X)                                                                        \
    X(const char *, mj_versionString, (void))                                                      \
    X(int, mju_str2Type, (const char *))                                                           \
    X(struct mjSpec_ *, mj_parseXMLString, (const char *, const struct mjVFS_ *, char *, int))     \
    X(struct mjModel_ *, mj_compile, (struct mjSpec_ *, const struct mjVFS_ *))                    \
    X(const char *, mjs_getError, (struct mjSpec_ *))                                              \
    X(struct mjData_ *, mj_makeData, (const struct mjModel_ *))                                    \
    X(void, mj_deleteSpec, (struct mjSpec_ *))                                                     \
    X(void, mj_deleteModel, (struct mjModel_ *))                                                   \
    X(void, mj_deleteData, (struct mjData_ *))                                                     \
    X(const char *, mj_id2name, (const struct mjModel_ *, int, int))                               \
    X(int, mj_name2id, (const struct mjModel_ *, int, const char *))                               \
    X(double, mj_getTotalmass, (const struct mjModel_ *))                                          \
    X(int, mj_stateSize, (const struct mjModel_ *, int))                                           \
    X(void, mj_getState, (const struct mjModel_ *, const struct mjData_ *, double *, int))         \
    X(void, mj_setState, (const struct mjModel_ *, struct mjData_ *, const double *, int))         \
    X(void, mj_forward, (const struct mjModel_ *, struct mjData_ *))                               \
    X(void, mj_step, (const struct mjModel_ *, struct mjData_ *))                                  \
    X(void, mj_rne, (const struct mjModel_ *, struct mjData_ *, int, double *))                    \
    X(const double *, mj_readSensor,                                                               \
      (const struct mjModel_ *, const struct mjData_ *, int, double, double *, int))               \
    X(double, mj_ray,                                                                              \
      (const struct mjModel_ *, const struct mjData_ *, const double *, const double *,            \
       const unsigned char *, bool, int, int *, double *))

/* Bits of mjtState. */
enum {
    MUJOCO_TIME = 1 << 0,
    MUJOCO_QPOS = 1 << 1,
    MUJOCO_QVEL = 1 << 2,
    MUJOCO_QFRC_APPLIED = 1 << 7
};

#endif
