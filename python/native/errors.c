#include "native.h"

#include <string.h>

PyObject *ee_python_raise(ee_status status) {
    const char *text = ee_last_error_message();
    /* A message may quote a path that is not UTF-8, or be cut inside a character. */
    PyObject *message = PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace");
    PyObject *arguments = Py_BuildValue("(isN)", (int)status, ee_last_error_code(), message);
    PyObject *errors = arguments ? PyImport_ImportModule("echoexam.errors") : NULL;
    PyObject *error = errors ? PyObject_CallMethod(errors, "_error_for", "O", arguments) : NULL;
    if (error) {
        PyErr_SetObject((PyObject *)Py_TYPE(error), error);
    }
    Py_XDECREF(error);
    Py_XDECREF(errors);
    Py_XDECREF(arguments);
    return NULL;
}
