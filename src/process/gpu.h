/* What a sandbox needs to reach the machine's GPUs. */
#ifndef EE_PROCESS_GPU_H
#define EE_PROCESS_GPU_H

#include "process/sandbox.h"

/* A new list of the device nodes of NVIDIA's and AMD's compute drivers, and of WSL's. If there is
 * none, that is EE_LACKING (gpu_unavailable). */
ee_status ee_gpu_devices(json_t **out);

/* Mounts the parts of the driver that lie outside /usr, and what it reads in /sys. */
ee_status ee_gpu_add_driver(ee_sandbox *sandbox);

#endif
