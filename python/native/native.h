/* What the source files of echoexam._native share. They use only Python's limited API. */
#ifndef EE_PYTHON_NATIVE_H
#define EE_PYTHON_NATIVE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "echoexam/status.h"

/* Raises the thread's last failure as its class in echoexam.errors, and returns NULL. */
PyObject *ee_python_raise(ee_status status);

/* None, or the failure. */
static inline PyObject *ee_python_none(ee_status status) {
    return status == EE_OK ? Py_NewRef(Py_None) : ee_python_raise(status);
}

/* A row of a table of methods. The flags tell Python the function's real type. */
#define EE_PYTHON_METHOD(name, function, flags)                                                    \
    { name, (PyCFunction)(void (*)(void))(function), flags, NULL }

/* These return 0, or -1 with an exception set. */
int ee_python_add_type(PyObject *module, PyType_Spec *spec);
int ee_python_add_batch(PyObject *module);
int ee_python_add_exam(PyObject *module);
int ee_python_add_world(PyObject *module);

#endif
