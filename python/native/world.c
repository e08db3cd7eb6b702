/* _native.World: one built-in world and one state of it. */
#include "native.h"

#include "process/values.h"
#include "worlds/worlds.h"

typedef struct python_world {
    PyObject base;
    json_t *entry;
    ee_world_facts facts;
    ee_world *world;
    void *state;
    bool started, ended;
} python_world;

static bool is_offered(const ee_world_kind *kind) {
    return kind->id_at && !kind->foreign;
}

static void destroy(python_world *self) {
    PyTypeObject *type = Py_TYPE(&self->base);
    ee_world_close(&self->world);
    free(self->state);
    json_decref(self->facts.inputs);
    json_decref(self->entry);
    PyObject_Free(self);
    Py_DECREF(type);
}

static ee_status open_world(python_world *self, const char *entry) {
    static const ee_host host = {.base = "/"};
    const ee_world_kind *kind = NULL;
    EE_TRY(ee_json_parse(&self->entry, entry, strlen(entry), "the arguments"));
    EE_TRY(
        ee_json_locate(ee_world_describe(&kind, &self->facts, self->entry), "the arguments", NULL));
    if (!is_offered(kind)) {
        return ee_fail(EE_BAD_INPUT, "unknown_world", "this world runs only in a protocol");
    }
    EE_TRY(kind->open(&self->world, self->entry, &host));
    const size_t size = (self->world->state_size + 63) / 64 * 64;
    self->state = aligned_alloc(64, size);
    if (!self->state) {
        return ee_fail_memory();
    }
    memset(self->state, 0, size);
    return EE_OK;
}

static PyObject *create(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    (void)keywords;
    const char *entry = NULL;
    PyObject *self = PyArg_ParseTuple(arguments, "s", &entry) ? PyType_GenericAlloc(type, 0) : NULL;
    const ee_status status = self ? open_world((python_world *)self, entry) : EE_OK;
    if (status != EE_OK) {
        ee_python_raise(status);
        Py_CLEAR(self);
    }
    return self;
}

static PyObject *text_of(const ee_buffer *buffer) {
    const ee_status status = ee_buffer_status(buffer);
    return status == EE_OK ? PyUnicode_FromString(ee_buffer_string(buffer))
                           : ee_python_raise(status);
}

static PyObject *describe(python_world *self, PyObject *unused) {
    (void)unused;
    EE_AUTO(ee_buffer_free) ee_buffer out = {0};
    ee_buffer_text(&out, "{\"observation\":");
    ee_space_write(&out, self->world->observation_space);
    ee_buffer_text(&out, ",\"action\":");
    ee_space_write(&out, self->world->action_space);
    ee_buffer_printf(&out, ",\"pictures\":%s}", self->world->methods->draw_rgb ? "true" : "false");
    return text_of(&out);
}

/* Resets if there is no action. */
static PyObject *advance(python_world *self, uint64_t seed, const int64_t *action) {
    ee_world *world = self->world;
    PyObject *seen =
        PyByteArray_FromStringAndSize(NULL, (Py_ssize_t)world->observation_space->size);
    if (!seen) {
        return NULL;
    }
    ee_step step = {.observation = PyByteArray_AsString(seen), .cost = 1};
    const ee_status status = action ? world->methods->step(world, self->state, &step, action)
                                    : world->methods->reset(world, self->state, &step, seed);
    self->started = status == EE_OK;
    self->ended = step.terminated || step.truncated;
    if (status != EE_OK) {
        Py_DECREF(seen);
        return ee_python_raise(status);
    }
    return Py_BuildValue("(NdNN)", seen, step.reward, PyBool_FromLong(step.terminated),
                         PyBool_FromLong(step.truncated));
}

static PyObject *reset(python_world *self, PyObject *number) {
    const uint64_t seed = PyLong_AsUnsignedLongLong(number);
    return PyErr_Occurred() ? NULL : advance(self, seed, NULL);
}

static PyObject *refuse_unstarted(void) {
    return ee_python_raise(
        ee_fail(EE_BAD_INPUT, "reset_needed", "no episode is under way; reset the world first"));
}

static PyObject *step(python_world *self, PyObject *number) {
    int overflow = 0;
    const int64_t action = PyLong_AsLongLongAndOverflow(number, &overflow);
    if (PyErr_Occurred()) {
        return NULL;
    }
    if (!self->started || self->ended) {
        return refuse_unstarted();
    }
    const ee_space *space = self->world->action_space;
    if (space->type != EE_SPACE_DISCRETE || ee_space_objection(space, &action)) {
        return PyErr_Format(PyExc_ValueError, "the action %S is not in the action space", number);
    }
    return advance(self, 0, &action);
}

static PyObject *measure(python_world *self, PyObject *unused) {
    (void)unused;
    if (!self->started) {
        return refuse_unstarted();
    }
    double values[1 + EE_METRIC_LIMIT];
    self->world->methods->measure(self->world, self->state, values);
    PyObject *all = Py_BuildValue("{sd}", "success", values[0]);
    for (size_t i = 0; all && i < self->facts.metrics.count; i++) {
        PyObject *value = PyFloat_FromDouble(values[1 + i]);
        if (!value || PyDict_SetItemString(all, self->facts.metrics.items[i].name, value) != 0) {
            Py_CLEAR(all);
        }
        Py_XDECREF(value);
    }
    return all;
}

static PyObject *draw(python_world *self, PyObject *pictured) {
    const ee_world_methods *world = self->world->methods;
    if (!self->started) {
        return refuse_unstarted();
    }
    if (pictured == Py_True && world->draw_rgb) {
        EE_AUTO_FREE uint8_t *pixels = NULL;
        size_t width = 0;
        size_t height = 0;
        const ee_status status =
            world->draw_rgb(self->world, self->state, &pixels, &width, &height);
        return status == EE_OK ? Py_BuildValue("(y#n)", pixels, 3 * width * height, width)
                               : ee_python_raise(status);
    }
    EE_AUTO(ee_buffer_free) ee_buffer out = {0};
    if (world->draw_text) {
        world->draw_text(self->world, self->state, &out);
    }
    return text_of(&out);
}

static PyObject *list_ids(void) {
    PyObject *ids = PyList_New(0);
    for (const ee_world_kind *const *kind = ee_world_kinds; *kind; kind++) {
        for (size_t i = 0; ids && is_offered(*kind) && (*kind)->id_at(i); i++) {
            PyObject *id = PyUnicode_FromString((*kind)->id_at(i));
            if (!id || PyList_Append(ids, id) != 0) {
                Py_CLEAR(ids);
            }
            Py_XDECREF(id);
        }
    }
    return ids;
}

static PyMethodDef methods[] = {EE_PYTHON_METHOD("describe", describe, METH_NOARGS),
                                EE_PYTHON_METHOD("reset", reset, METH_O),
                                EE_PYTHON_METHOD("step", step, METH_O),
                                EE_PYTHON_METHOD("measure", measure, METH_NOARGS),
                                EE_PYTHON_METHOD("draw", draw, METH_O),
                                {0}};

int ee_python_add_world(PyObject *module) {
    PyType_Slot slots[] = {
        {Py_tp_new, create}, {Py_tp_dealloc, destroy}, {Py_tp_methods, methods}, {0}};
    PyType_Spec spec = {"echoexam._native.World", sizeof(python_world), .slots = slots};
    PyObject *ids = list_ids();
    const int failed = PyModule_AddObjectRef(module, "world_ids", ids);
    Py_XDECREF(ids);
    return failed ? failed : ee_python_add_type(module, &spec);
}
