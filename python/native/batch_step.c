/* The calls of _native.Batch that fill arrays. */
#include "batch.h"

#include "worlds/minigrid/batch/inside.h"

#include <string.h>

enum {
    MOST_ARRAYS = 9
};

typedef struct arrays {
    Py_buffer views[MOST_ARRAYS];
    size_t held;
    void *at[MOST_ARRAYS]; /* NULL for None, and for those left out */
} arrays;

static void release(arrays *all) {
    while (all->held) {
        PyBuffer_Release(&all->views[--all->held]);
    }
}

/* Array i has sizes[i] bytes a world; 0 ends the list. All but the first `inputs` get written. */
static bool borrow(arrays *all, const ee_python_batch *self, PyObject *const *given,
                   Py_ssize_t count, const size_t *sizes, Py_ssize_t inputs) {
    for (Py_ssize_t i = 0; i < count; i++) {
        if (!sizes[i]) {
            PyErr_SetString(PyExc_TypeError, "there are too many arrays");
            return false;
        }
        if (given[i] == Py_None) {
            continue;
        }
        Py_buffer *view = &all->views[all->held];
        if (PyObject_GetBuffer(given[i], view, i < inputs ? PyBUF_SIMPLE : PyBUF_WRITABLE) != 0) {
            return false;
        }
        all->held++;
        all->at[i] = view->buf;
        if ((size_t)view->len != sizes[i] * self->facts.count) {
            PyErr_Format(PyExc_ValueError, "array %zd has %zd bytes; it must have %zu", i,
                         view->len, sizes[i] * self->facts.count);
            return false;
        }
    }
    return ee_python_batch_idle(self);
}

/* One world takes less time than getting the GIL back would. */
static PyThreadState *leave_python(ee_python_batch *self) {
    self->busy = true;
    return self->facts.count > 1 ? PyEval_SaveThread() : NULL;
}

/* A BabyAI world keeps its string until it starts another episode. */
static PyObject *spelled_missions(ee_python_batch *self) {
    const size_t count = self->facts.count;
    size_t unchanged = 0;
    while (self->shown && unchanged < count && ee_batch_state(self->batch, unchanged)->steps > 0) {
        unchanged++;
    }
    if (unchanged < count) {
        PyObject *tuple = PyTuple_New((Py_ssize_t)count);
        for (size_t world = 0; tuple && world < count; world++) {
            PyObject *text = self->shown && ee_batch_state(self->batch, world)->steps > 0
                                 ? Py_NewRef(PyTuple_GetItem(self->shown, (Py_ssize_t)world))
                                 : ee_python_batch_mission(self, (int32_t)world);
            if (!text || PyTuple_SetItem(tuple, (Py_ssize_t)world, text) != 0) {
                Py_CLEAR(tuple);
            }
        }
        Py_XDECREF(self->shown);
        self->shown = tuple;
    }
    return Py_XNewRef(self->shown);
}

static PyObject *mission_tuple(ee_python_batch *self) {
    if (self->batch->model->level) {
        return spelled_missions(self);
    }
    const size_t count = self->facts.count;
    const size_t size = count * sizeof *self->missions;
    if (!self->shown || memcmp(self->missions, self->shown_missions, size) != 0) {
        PyObject *tuple = PyTuple_New((Py_ssize_t)count);
        if (!tuple) {
            return NULL;
        }
        for (size_t world = 0; world < count; world++) {
            PyObject *text = PyTuple_GetItem(self->texts, self->missions[world]);
            PyTuple_SetItem(tuple, (Py_ssize_t)world, Py_NewRef(text));
        }
        memcpy(self->shown_missions, self->missions, size);
        Py_XDECREF(self->shown);
        self->shown = tuple;
    }
    return Py_NewRef(self->shown);
}

/* Returns the missions. */
static PyObject *come_back(ee_python_batch *self, PyThreadState *thread, ee_status status) {
    if (thread) {
        PyEval_RestoreThread(thread);
    }
    PyObject *missions = status == EE_OK ? mission_tuple(self) : ee_python_raise(status);
    if (!missions) {
        Py_CLEAR(self->shown);
    }
    self->busy = false;
    return missions;
}

PyObject *ee_python_batch_reset(ee_python_batch *self, PyObject *const *given, Py_ssize_t count) {
    const size_t sizes[] = {sizeof(uint64_t), 1, self->facts.observation_size, sizeof(int64_t), 0};
    EE_AUTO(release) arrays all = {0};
    if (!borrow(&all, self, given, count, sizes, 2)) {
        return NULL;
    }
    const ee_batch_buffers out = {sizeof out, all.at[2], all.at[3], self->missions};
    PyThreadState *thread = leave_python(self);
    return come_back(self, thread, ee_batch_reset(self->batch, &out, all.at[0], all.at[1]));
}

PyObject *ee_python_batch_step(ee_python_batch *self, PyObject *const *given, Py_ssize_t count) {
    const size_t image = self->facts.observation_size;
    const size_t word = sizeof(int64_t);
    const size_t sizes[] = {word, image, word, word, 1, 1, image, word, sizeof(int32_t), 0};
    EE_AUTO(release) arrays all = {0};
    if (!borrow(&all, self, given, count, sizes, 1)) {
        return NULL;
    }
    void *const *at = all.at;
    const ee_batch_buffers out = {sizeof out, at[1], at[2], self->missions, at[3],
                                  at[4],      at[5], at[6], at[7],          at[8]};
    PyThreadState *thread = leave_python(self);
    return come_back(self, thread, ee_batch_step(self->batch, &out, at[0]));
}

PyObject *ee_python_batch_observe(ee_python_batch *self, PyObject *const *given, Py_ssize_t count) {
    const size_t sizes[] = {self->facts.observation_size, sizeof(int64_t), 0};
    EE_AUTO(release) arrays all = {0};
    if (!borrow(&all, self, given, count, sizes, 0)) {
        return NULL;
    }
    const ee_batch_buffers out = {sizeof out, all.at[0], all.at[1], self->missions};
    PyThreadState *thread = leave_python(self);
    return come_back(self, thread, ee_batch_observe(self->batch, &out));
}

PyObject *ee_python_batch_step_one(ee_python_batch *self, PyObject *const *given,
                                   Py_ssize_t count) {
    if (count != 2 || self->facts.count != 1) {
        PyErr_SetString(PyExc_TypeError, "this takes a batch of one, an action and an array");
        return NULL;
    }
    int overflow = 0;
    const int64_t action = PyLong_AsLongLongAndOverflow(given[0], &overflow);
    if (action < 0 || action > 6) {
        return PyErr_Occurred()
                   ? NULL
                   : PyErr_Format(PyExc_ValueError, "the action is %S; it must be from 0 to 6",
                                  given[0]);
    }
    const size_t sizes[] = {self->facts.observation_size, 0};
    EE_AUTO(release) arrays all = {0};
    if (!borrow(&all, self, given + 1, 1, sizes, 0)) {
        return NULL;
    }
    int64_t direction = 0;
    int32_t mission = 0;
    double reward = 0;
    uint8_t terminated = 0;
    uint8_t truncated = 0;
    const ee_batch_buffers out = {sizeof out, all.at[0],   &direction, &mission,
                                  &reward,    &terminated, &truncated};
    const ee_status status = ee_batch_step(self->batch, &out, &action);
    if (status != EE_OK) {
        return ee_python_raise(status);
    }
    return Py_BuildValue("(iNdOO)", (int)direction, ee_python_batch_mission(self, mission), reward,
                         terminated ? Py_True : Py_False, truncated ? Py_True : Py_False);
}
