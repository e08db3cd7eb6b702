#include "worlds/room/poses.h"

#include "base/text.h"

#include <math.h>

/* 4.71 is 0.0024 short of three quarter turns. */
static const double ROUNDED_TURN = 0.005;
static const ee_pose ORIGIN = {.turn = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

enum {
    HOP_LIMIT = 200
};

bool ee_pose_square(ee_pose *pose) {
    double furthest = 0;
    for (int i = 0; i < 9; i++) {
        furthest = fmax(furthest, fabs(pose->turn[i / 3][i % 3] - round(pose->turn[i / 3][i % 3])));
    }
    if (!(furthest <= ROUNDED_TURN)) {
        return false;
    }
    for (int i = 0; i < 9; i++) {
        pose->turn[i / 3][i % 3] = round(pose->turn[i / 3][i % 3]);
    }
    pose->rounded |= furthest > 1e-9;
    return true;
}

/* `inner` is given in the frame `outer`. */
static ee_pose compose(const ee_pose *outer, const ee_pose *inner) {
    ee_pose both = {.rounded = outer->rounded || inner->rounded};
    for (int row = 0; row < 3; row++) {
        both.at[row] = outer->at[row];
        for (int i = 0; i < 9; i++) {
            both.turn[row][i % 3] += outer->turn[row][i / 3] * inner->turn[i / 3][i % 3];
        }
        for (int i = 0; i < 3; i++) {
            both.at[row] += outer->turn[row][i] * inner->at[i];
        }
    }
    return both;
}

static ee_pose turn_about(int axis, double angle) {
    const int a = (axis + 1) % 3;
    const int b = (axis + 2) % 3;
    ee_pose pose = ORIGIN;
    pose.turn[a][a] = pose.turn[b][b] = cos(angle);
    pose.turn[b][a] = sin(angle);
    pose.turn[a][b] = -sin(angle);
    return pose;
}

static ee_pose turn_by_quaternion(const double *q) {
    const double scale = 2 / (q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
    ee_pose pose = ORIGIN;
    for (int axis = 0; axis < 3; axis++) {
        const int a = (axis + 1) % 3;
        const int b = (axis + 2) % 3;
        pose.turn[axis][axis] = 1 - scale * (q[a] * q[a] + q[b] * q[b]);
        pose.turn[b][a] = scale * (q[a] * q[b] + q[axis] * q[3]);
        pose.turn[a][b] = scale * (q[a] * q[b] - q[axis] * q[3]);
    }
    return pose;
}

static const char *read_pose(ee_pose *out, const json_t *element) {
    const bool quaternion = strcmp(ee_xml_attribute(element, "rotation_format"), "quat_xyzw") == 0;
    const bool degrees = strpbrk(ee_xml_attribute(element, "degrees"), "tT1");
    double values[7];
    const int count = ee_xml_numbers(values, 7, element);
    *out = ORIGIN;
    if (count == 0) {
        return NULL;
    }
    if (count != 6 + quaternion ||
        (quaternion && !values[3] && !values[4] && !values[5] && !values[6])) {
        return "a <pose> that is not x y z roll pitch yaw, or x y z and a quaternion";
    }
    if (quaternion) {
        *out = turn_by_quaternion(values + 3);
    }
    for (int axis = 0; !quaternion && axis < 3; axis++) {
        const ee_pose turn = turn_about(axis, values[3 + axis] * (degrees ? M_PI / 180 : 1));
        *out = compose(&turn, out);
    }
    memcpy(out->at, values, sizeof out->at);
    ee_pose_square(out);
    return NULL;
}

static const char *find(ee_pose *out, const ee_sdf_place *place, int *hops);

/* A frame's name is looked up in the scope of a model or of the world. */
static const char *find_named(ee_pose *out, const ee_sdf_place *scope, const char *name,
                              int *hops) {
    static const char *const tags[] = {"model", "link", "frame"};
    if (strcmp(name, "__model__") == 0 || (!scope->outer && strcmp(name, "world") == 0)) {
        return find(out, scope, hops);
    }
    const char *rest = strstr(name, "::");
    const ee_phrase first = ee_phrase_of("%.*s", rest ? (int)(rest - name) : -1, name);
    for (size_t i = 0; i < EE_COUNT(tags); i++) {
        const ee_sdf_place named = {ee_xml_child(scope->element, tags[i], first.text), scope};
        if (named.element) {
            return rest ? find_named(out, &named, rest + 2, hops) : find(out, &named, hops);
        }
    }
    return "a <pose> that is relative to no model, link or frame of this file";
}

static const char *find(ee_pose *out, const ee_sdf_place *place, int *hops) {
    const json_t *saved = ee_xml_child(place->state, "pose", NULL);
    if (saved || !place->outer) {
        return read_pose(out, saved);
    }
    if (++*hops > HOP_LIMIT) {
        return "poses that are relative to each other in a circle, or in too long a chain";
    }
    if (ee_xml_attribute(place->element, "placement_frame")[0]) {
        return "a placement_frame; give the model's own pose";
    }
    const json_t *pose = ee_xml_child(place->element, "pose", NULL);
    const char *frame = ee_xml_attribute(pose, "relative_to");
    frame = frame[0] ? frame : ee_xml_attribute(pose, "frame");
    frame = frame[0] ? frame : ee_xml_attribute(place->element, "attached_to");
    const ee_sdf_place *scope = place->outer;
    scope = strcmp(ee_xml_tag(scope->element), "link") == 0 ? scope->outer : scope;
    ee_pose own, outer;
    const char *fault = read_pose(&own, pose);
    if (!fault) {
        fault =
            frame[0] ? find_named(&outer, scope, frame, hops) : find(&outer, place->outer, hops);
    }
    if (!fault) {
        *out = compose(&outer, &own);
    }
    return fault;
}

const char *ee_pose_find(ee_pose *out, const ee_sdf_place *place) {
    return find(out, place, &(int){0});
}
