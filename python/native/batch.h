/* _native.Batch: an ee_batch. Python brings the arrays, whose sizes are checked here. */
#ifndef EE_PYTHON_BATCH_H
#define EE_PYTHON_BATCH_H

#include "native.h"

#include "base/status.h"
#include "echoexam/batch.h"

typedef struct ee_python_batch {
    PyObject base;
    ee_batch *batch;
    ee_batch_facts facts;
    bool busy;       /* a call on it has released the GIL */
    PyObject *texts; /* a tuple with the one string of each mission; empty in BabyAI */

    /* The last tuple of missions is handed out again until a world's mission changes. */
    int32_t *missions, *shown_missions;
    PyObject *shown;
} ee_python_batch;

/* False, with an exception set, while another thread is inside a call. */
static inline bool ee_python_batch_idle(const ee_python_batch *self) {
    if (self->busy) {
        PyErr_SetString(PyExc_RuntimeError, "another thread is using this environment; give each "
                                            "thread its own, or guard it with a lock");
    }
    return !self->busy;
}

/* A new reference to the text of a mission's number. */
PyObject *ee_python_batch_mission(const ee_python_batch *self, int32_t number);

/* batch_step.c. _native.pyi has their signatures. */
PyObject *ee_python_batch_reset(ee_python_batch *self, PyObject *const *given, Py_ssize_t count);
PyObject *ee_python_batch_step(ee_python_batch *self, PyObject *const *given, Py_ssize_t count);
PyObject *ee_python_batch_observe(ee_python_batch *self, PyObject *const *given, Py_ssize_t count);
PyObject *ee_python_batch_step_one(ee_python_batch *self, PyObject *const *given, Py_ssize_t count);

#endif
