#include "worlds/room/sdf.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct decimals {
    char text[64];
} decimals;

/* Thousandths as decimals, without the locale or a rounding. */
static decimals triple(int32_t x, int32_t y, int32_t z) {
    const int32_t values[] = {x, y, z};
    decimals out;
    char *end = out.text;
    for (size_t i = 0; i < EE_COUNT(values); i++) {
        end += sprintf(end, "%s%s%d.%03d", i ? " " : "", values[i] < 0 ? "-" : "",
                       abs(values[i]) / 1000, abs(values[i]) % 1000);
        while (end[-1] == '0') {
            end--;
        }
        end -= end[-1] == '.';
    }
    *end = '\0';
    return out;
}

static decimals place(ee_point point) {
    return triple(point.at[0], point.at[1], point.at[2]);
}

static decimals extent(const ee_box *box, int32_t divisor) {
    return triple((box->high[0] - box->low[0]) / divisor, (box->high[1] - box->low[1]) / divisor,
                  (box->high[2] - box->low[2]) / divisor);
}

static decimals grey(int32_t level) {
    return triple(level, level, level);
}

static void write_attribute(ee_buffer *out, const char *text) {
    for (; *text; text++) {
        if (strchr("<>&\"\t\r\n", *text)) {
            ee_buffer_printf(out, "&#%d;", *text);
        } else {
            ee_buffer_add(out, text, 1);
        }
    }
}

void ee_sdf_write(ee_buffer *out, const ee_room *room) {
    ee_buffer_text(out, "<?xml version=\"1.0\"?>\n"
                        "<sdf version=\"1.8\">\n"
                        "  <world name=\"sim3\">\n"
                        "    <gravity>0 0 -9.81</gravity>\n"
                        "    <physics name=\"step\" type=\"ignored\">\n"
                        "      <max_step_size>0.001</max_step_size>\n"
                        "      <real_time_factor>1</real_time_factor>\n"
                        "    </physics>\n");
    for (size_t i = 0; i < room->count; i++) {
        const ee_room_model *model = &room->models[i];
        const decimals size = extent(&model->box, 1);
        ee_buffer_text(out, "    <model name=\"");
        write_attribute(out, model->name);
        ee_buffer_printf(out,
                         "\">\n"
                         "      <static>true</static>\n"
                         "      <pose>%s 0 0 0</pose>\n"
                         "      <link name=\"body\">\n"
                         "        <collision name=\"solid\">\n"
                         "          <geometry><box><size>%s</size></box></geometry>\n"
                         "        </collision>\n"
                         "        <visual name=\"shape\">\n"
                         "          <geometry><box><size>%s</size></box></geometry>\n"
                         "          <material>\n"
                         "            <ambient>%s 1</ambient>\n"
                         "            <diffuse>%s 1</diffuse>\n"
                         "          </material>\n"
                         "        </visual>\n"
                         "      </link>\n"
                         "    </model>\n",
                         place(ee_box_centre(&model->box)).text, size.text, size.text,
                         grey(model->ambient).text, grey(model->diffuse).text);
    }
    ee_buffer_text(out, "  </world>\n</sdf>\n");
}

/* A real-time factor of 0 lets Gazebo step as fast as it is asked to. */
void ee_effective_sdf(ee_buffer *out, const ee_room *room) {
    ee_buffer_text(out,
                   "<sdf version='1.8'><world name='sim3'><gravity>0 0 -9.81</gravity>"
                   "<physics name='step' type='ignored'><max_step_size>0.001</max_step_size>"
                   "<real_time_factor>0</real_time_factor></physics>"
                   "<plugin filename='gz-sim-physics-system' name='gz::sim::systems::Physics'/>");
    for (size_t i = 0; i < room->count; i++) {
        const ee_box *box = &room->models[i].box;
        ee_buffer_printf(out,
                         "<model name='m%zu'><static>true</static><pose>%s 0 0 0</pose>"
                         "<link name='body'><collision name='solid'><geometry><box><size>%s</size>"
                         "</box></geometry></collision></link></model>",
                         i, place(ee_box_centre(box)).text, extent(box, 1).text);
    }
    ee_buffer_printf(out,
                     "<model name='rig'><pose>%s 0 0 0</pose><link name='body'><inertial>"
                     "<mass>0.1</mass><inertia><ixx>0.0001</ixx><iyy>0.0001</iyy><izz>0.0001</izz>"
                     "</inertia></inertial><collision name='solid'><geometry><sphere>"
                     "<radius>0.05</radius></sphere></geometry></collision></link></model>"
                     "</world></sdf>",
                     place(room->spawn).text);
}

/* The backend reads the model through its sensors: for box i, sensor 2i gives its place and sensor
 * 2i + 1 its contacts with the rig. MuJoCo's default contact is so soft that the rig would sink
 * centimetres into the floor; `solref` makes it as stiff as a step of 1 ms allows. */
void ee_effective_mjcf(ee_buffer *out, const ee_room *room) {
    ee_buffer_text(out, "<mujoco model='sim3'><size memory='1M'/>"
                        "<option timestep='0.001' gravity='0 0 -9.81'><flag autoreset='disable'/>"
                        "</option><default><geom solref='0.002 1'/></default><worldbody>");
    for (size_t i = 0; i < room->count; i++) {
        const ee_box *box = &room->models[i].box;
        ee_buffer_printf(out, "<geom name='m%zu' type='box' pos='%s' size='%s'/>", i,
                         place(ee_box_centre(box)).text, extent(box, 2).text);
    }
    ee_buffer_printf(out,
                     "<body name='rig' pos='%s'><freejoint/>"
                     "<geom name='rig' type='sphere' size='0.05' mass='0.1'/></body></worldbody>"
                     "<sensor>",
                     place(room->spawn).text);
    for (size_t i = 0; i < room->count; i++) {
        ee_buffer_printf(out,
                         "<framepos objtype='geom' objname='m%zu'/>"
                         "<contact geom1='rig' geom2='m%zu' data='found'/>",
                         i, i);
    }
    ee_buffer_text(out, "</sensor></mujoco>");
}
