/* A run as a Slurm job array, and a job that merges its shards. */
#ifndef EE_EXAM_SLURM_H
#define EE_EXAM_SLURM_H

#include "exam/exam.h"

/* Checks all that a run would, freezes the lock, and submits options->shard_count
 * shards, which work in DIR.shards. It opens the seal once Slurm has taken both jobs. With
 * options->resume it submits them again; finished ones end at once. `sbatch_options` go to both
 * jobs, and NULL ends them. Gives {"array_job", "merge_job", "shards"}. */
ee_status ee_slurm_submit(json_t **out, ee_exam *exam, const char *const *sbatch_options);

#endif
