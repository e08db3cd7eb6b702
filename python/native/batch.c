/* Making a _native.Batch, and asking about its worlds. */
#include "batch.h"

#include "worlds/minigrid/batch/inside.h"

static void destroy(ee_python_batch *self) {
    PyTypeObject *type = Py_TYPE(&self->base);
    ee_batch_close(self->batch);
    free(self->missions);
    Py_XDECREF(self->texts);
    Py_XDECREF(self->shown);
    PyObject_Free(self);
    Py_DECREF(type);
}

static ee_status open_batch(ee_python_batch *self, const ee_batch_options *options) {
    EE_TRY(ee_batch_open(&self->batch, options));
    self->facts.size = sizeof self->facts;
    EE_TRY(ee_batch_describe(self->batch, &self->facts));
    EE_NEW(self->missions, 2 * self->facts.count);
    self->shown_missions = self->missions + self->facts.count;
    return EE_OK;
}

static PyObject *mission_texts(const ee_python_batch *self) {
    const int count = self->batch->model->mission_count;
    PyObject *texts = PyTuple_New(count);
    for (int i = 0; texts && i < count; i++) {
        PyObject *text = PyUnicode_InternFromString(ee_batch_mission(self->batch, i));
        if (!text || PyTuple_SetItem(texts, i, text) != 0) {
            Py_CLEAR(texts);
        }
    }
    return texts;
}

PyObject *ee_python_batch_mission(const ee_python_batch *self, int32_t number) {
    if (self->batch->model->level) {
        return PyUnicode_FromString(ee_batch_mission(self->batch, number));
    }
    return Py_NewRef(PyTuple_GetItem(self->texts, number));
}

static PyObject *mission(ee_python_batch *self, PyObject *given) {
    const long number = PyLong_AsLong(given);
    if (number < 0 || number >= self->facts.mission_count) {
        return PyErr_Format(PyExc_IndexError, "no mission has the number %R", given);
    }
    return ee_python_batch_idle(self) ? ee_python_batch_mission(self, (int32_t)number) : NULL;
}

static PyObject *create(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    (void)keywords;
    ee_batch_options options = {.size = sizeof options};
    if (!PyArg_ParseTuple(arguments, "ssnniii", &options.id, &options.arguments, &options.count,
                          &options.threads, &options.form, &options.autoreset,
                          &options.tile_size)) {
        return NULL;
    }
    ee_python_batch *self = (ee_python_batch *)PyType_GenericAlloc(type, 0);
    if (!self) {
        return NULL;
    }
    const ee_status status = open_batch(self, &options);
    self->texts = status == EE_OK ? mission_texts(self) : ee_python_raise(status);
    if (!self->texts) {
        Py_CLEAR(self);
    }
    return (PyObject *)self;
}

static PyObject *describe(ee_python_batch *self, PyObject *unused) {
    (void)unused;
    const ee_batch_facts *facts = &self->facts;
    PyObject *shape = Py_BuildValue(facts->rank == 1 ? "(n)" : "(nnn)", facts->shape[0],
                                    facts->shape[1], facts->shape[2]);
    return Py_BuildValue("(NiiiiNiO)", shape, facts->width, facts->height, facts->view_size,
                         facts->max_steps, PyBool_FromLong(self->batch->model->see_through),
                         facts->action_count, self->texts);
}

static PyObject *inspect(ee_python_batch *self, PyObject *unused) {
    (void)unused;
    if (!ee_python_batch_idle(self)) {
        return NULL;
    }
    ee_batch_world world = {.size = sizeof world};
    const ee_status status = ee_batch_inspect(self->batch, &world, 0);
    if (status != EE_OK) {
        return ee_python_raise(status);
    }
    return Py_BuildValue(
        "((ii)i(iii)NLI)", world.x, world.y, world.direction, world.carrying[0], world.carrying[1],
        world.carrying[2], ee_python_batch_mission(self, world.mission), (long long)world.steps,
        ee_minigrid_step_limit(self->batch->model, ee_batch_state(self->batch, 0)));
}

static PyObject *place(ee_python_batch *self, PyObject *arguments) {
    int x = 0;
    int y = 0;
    int direction = 0;
    if (!PyArg_ParseTuple(arguments, "iii", &x, &y, &direction) || !ee_python_batch_idle(self)) {
        return NULL;
    }
    return ee_python_none(ee_batch_place(self->batch, 0, x, y, direction));
}

static PyObject *grid(ee_python_batch *self, PyObject *arguments) {
    EE_AUTO(PyBuffer_Release) Py_buffer out = {0};
    if (!PyArg_ParseTuple(arguments, "w*", &out) || !ee_python_batch_idle(self)) {
        return NULL;
    }
    return ee_python_none(ee_batch_grid(self->batch, out.buf, (size_t)out.len, 0));
}

static PyObject *text(ee_python_batch *self, PyObject *unused) {
    (void)unused;
    if (!ee_python_batch_idle(self)) {
        return NULL;
    }
    EE_AUTO(ee_buffer_free) ee_buffer out = {0};
    ee_status status = ee_batch_require_started(self->batch, 0);
    if (status == EE_OK) {
        ee_minigrid_draw_text(self->batch->model, ee_batch_state(self->batch, 0), &out);
        status = ee_buffer_status(&out);
    }
    return status == EE_OK ? PyUnicode_FromString(ee_buffer_string(&out)) : ee_python_raise(status);
}

static PyObject *render(ee_python_batch *self, PyObject *arguments) {
    EE_AUTO(PyBuffer_Release) Py_buffer out = {0};
    Py_ssize_t world = 0;
    int picture = 0;
    int tile_size = 0;
    if (!PyArg_ParseTuple(arguments, "w*nii", &out, &world, &picture, &tile_size) ||
        !ee_python_batch_idle(self)) {
        return NULL;
    }
    return ee_python_none(ee_batch_render(self->batch, out.buf, (size_t)out.len, (size_t)world,
                                          (ee_batch_picture)picture, tile_size));
}

static PyObject *save(ee_python_batch *self, PyObject *unused) {
    (void)unused;
    const size_t size = self->facts.count * self->facts.state_size;
    PyObject *bytes =
        ee_python_batch_idle(self) ? PyBytes_FromStringAndSize(NULL, (Py_ssize_t)size) : NULL;
    const ee_status status =
        bytes ? ee_batch_save(self->batch, PyBytes_AsString(bytes), size, 0) : EE_OK;
    if (status != EE_OK) {
        Py_DECREF(bytes);
        return ee_python_raise(status);
    }
    return bytes;
}

static PyObject *load(ee_python_batch *self, PyObject *arguments) {
    EE_AUTO(PyBuffer_Release) Py_buffer states = {0};
    if (!PyArg_ParseTuple(arguments, "y*", &states) || !ee_python_batch_idle(self)) {
        return NULL;
    }
    const size_t size = self->facts.count * self->facts.state_size;
    if ((size_t)states.len != size) {
        return ee_python_raise(ee_fail(EE_BAD_INPUT, "bad_state",
                                       "the state has %zd bytes, and one of this environment has "
                                       "%zu; use the same id, arguments and number of worlds",
                                       states.len, size));
    }
    Py_CLEAR(self->shown);
    return ee_python_none(ee_batch_load(self->batch, states.buf, size, 0));
}

static PyObject *get_generator(ee_python_batch *self, PyObject *unused) {
    (void)unused;
    const ee_pcg64 *random = &ee_batch_state(self->batch, 0)->random;
    return ee_python_batch_idle(self)
               ? Py_BuildValue("(KKKKII)", random->low, random->high, random->increment_low,
                               random->increment_high, random->spare, random->has_spare)
               : NULL;
}

static PyObject *set_generator(ee_python_batch *self, PyObject *arguments) {
    ee_pcg64 random = {0};
    if (!PyArg_ParseTuple(arguments, "KKKKIp", &random.low, &random.high, &random.increment_low,
                          &random.increment_high, &random.spare, &random.has_spare) ||
        !ee_python_batch_idle(self)) {
        return NULL;
    }
    if (random.increment_low % 2 == 0) {
        PyErr_SetString(PyExc_ValueError, "a PCG64's increment must be odd");
        return NULL;
    }
    ee_batch_state(self->batch, 0)->random = random;
    Py_RETURN_NONE;
}

static PyMethodDef methods[] = {
    EE_PYTHON_METHOD("reset", ee_python_batch_reset, METH_FASTCALL),
    EE_PYTHON_METHOD("step", ee_python_batch_step, METH_FASTCALL),
    EE_PYTHON_METHOD("step_one", ee_python_batch_step_one, METH_FASTCALL),
    EE_PYTHON_METHOD("observe", ee_python_batch_observe, METH_FASTCALL),
    EE_PYTHON_METHOD("describe", describe, METH_NOARGS),
    EE_PYTHON_METHOD("mission", mission, METH_O),
    EE_PYTHON_METHOD("inspect", inspect, METH_NOARGS),
    EE_PYTHON_METHOD("place", place, METH_VARARGS),
    EE_PYTHON_METHOD("grid", grid, METH_VARARGS),
    EE_PYTHON_METHOD("text", text, METH_NOARGS),
    EE_PYTHON_METHOD("render", render, METH_VARARGS),
    EE_PYTHON_METHOD("save", save, METH_NOARGS),
    EE_PYTHON_METHOD("load", load, METH_VARARGS),
    EE_PYTHON_METHOD("get_generator", get_generator, METH_NOARGS),
    EE_PYTHON_METHOD("set_generator", set_generator, METH_VARARGS),
    {0}};

int ee_python_add_batch(PyObject *module) {
    PyType_Slot slots[] = {
        {Py_tp_new, create}, {Py_tp_dealloc, destroy}, {Py_tp_methods, methods}, {0}};
    PyType_Spec spec = {"echoexam._native.Batch", sizeof(ee_python_batch), .slots = slots};
    return ee_python_add_type(module, &spec);
}
