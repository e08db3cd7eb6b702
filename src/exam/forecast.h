/* What a run would take, found without running it. */
#ifndef EE_EXAM_FORECAST_H
#define EE_EXAM_FORECAST_H

#include "exam/exam.h"

/* Checks all that a run checks, and times a few episodes at random seeds. It writes nothing, opens
 * no seal and shows no score. Gives {"episodes", "cells", "jobs", "seconds", "not_timed", "tests"}.
 */
ee_status ee_exam_forecast(json_t **out, ee_exam *exam);

#endif
