/* The directions of the range sensor. The world and its backends share this header. */
#ifndef EE_WORLDS_ROOM_RAYS_H
#define EE_WORLDS_ROOM_RAYS_H

#include <math.h>

enum {
    EE_RAY_COUNT = 98,
    EE_RAY_METRES = 10 /* what a ray that hits nothing nearer reads */
};

/* Unit vectors to the points on the surface of the lattice {-2..2}^3; x varies slowest. */
static inline void ee_ray_directions(double out[EE_RAY_COUNT][3]) {
    int count = 0;
    for (int i = 0; i < 125; i++) {
        const int x = i / 25 - 2;
        const int y = i / 5 % 5 - 2;
        const int z = i % 5 - 2;
        if (x * x == 4 || y * y == 4 || z * z == 4) {
            const double length = sqrt(x * x + y * y + z * z);
            out[count][0] = x / length;
            out[count][1] = y / length;
            out[count][2] = z / length;
            count++;
        }
    }
}

#endif
