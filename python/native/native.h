/* What the source files of echoexam._native share. They use only Python's limited API. */
#ifndef EE_PYTHON_NATIVE_H
#define EE_PYTHON_NATIVE_H

#include <Python.h>

#include "echoexam/status.h"

/* Raises the thread's last failure as its class in echoexam.errors, and returns NULL. */
PyObject *ee_python_raise(ee_status status);

#endif
