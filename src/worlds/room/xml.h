/* An XML file as Gazebo reads one, as a tree that knows its lines. */
#ifndef EE_WORLDS_ROOM_XML_H
#define EE_WORLDS_ROOM_XML_H

#include "base/json.h"

/* An element is {"tag", "line", "text", "attributes": {}, "children": []}. Gazebo takes spaces
 * before the declaration and -- in a comment, and so does this. Refuses sdf_syntax and sdf_doctype
 * with `name` and the line. */
ee_status ee_xml_read(json_t **out, const char *text, size_t size, const char *name);

/* These take NULL for an element that is missing. */
const char *ee_xml_tag(const json_t *element);
/* "" if there is none. */
const char *ee_xml_attribute(const json_t *element, const char *name);
/* The first child with that tag, and with that "name" unless it is NULL. */
json_t *ee_xml_child(const json_t *element, const char *tag, const char *name);
/* How many numbers its text holds, or -1 if that is more than `most` or they are not all numbers.
 * The caller has chosen the C locale. */
int ee_xml_numbers(double *out, int most, const json_t *element);

#endif
