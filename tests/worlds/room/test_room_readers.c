/* The readers of SDF and of manifests, on edits of the example room. */
#include "support/check.h"

#include "base/splitmix64.h"
#include "worlds/room/package.h"

#define EXAMPLE SOURCE_DIR "/examples/room/one-wall"

typedef struct edit {
    const char *from, *to;
    const char *code, *words; /* of the refusal */
} edit;

static void replace(ee_buffer *text, const char *from, const char *to) {
    const char *found = strstr(text->data, from);
    require(found);
    ee_buffer edited = {0};
    ee_buffer_printf(&edited, "%.*s%s%s", (int)(found - text->data), text->data, to,
                     found + strlen(from));
    ee_buffer_free(text);
    *text = edited;
}

static void assert_says(ee_status status, const edit *change) {
    if (status != EE_BAD_INPUT || strcmp(ee_last_error_code(), change->code) != 0 ||
        !strstr(ee_last_error_message(), change->words)) {
        fail_msg("%s gave %d, %s: %s", change->to, status, ee_last_error_code(),
                 ee_last_error_message());
    }
}

static ee_status read_edited_sdf(ee_room *room, const char *from, const char *to) {
    EE_AUTO(ee_package_files_free) ee_package_files files = {0};
    assert_ok(ee_package_read(&files, EXAMPLE));
    replace(&files.sdf, from, to);
    return ee_sdf_read(room, files.sdf.data, files.sdf.size, "world.sdf");
}

TEST(sdf_as_people_type_it_is_the_same_room) {
    static const edit edits[] = {
        {"<?xml", "\xef\xbb\xbf<?xml"},
        {"<?xml", "\xef\xbb\xbf\r\n  <?xml"},
        {"<?xml version=\"1.0\"?>", ""},
        {"\"1.8\"", "'1.6'"},
        {"\"1.8\"", "\"1.11\""},
        {"</gravity>\n", "</gravity>\r\n"},
        {"0 0 -9.81", "\n  0.0\t-0\r\n  -9.810 "},
        {"0.001", "1e-3"},
        {"<static>true", "<static> 1 "},
        {"<static>true", "<static>True"},
        {"<pose>", "<pose degrees=\"true\">"},
        {"12 12 0.2", "12 <!-- deep: --> 1<!-- cut -->2 +.2"},
        {"12 12 0.2", "<![CDATA[12 12 0.20000000000000004]]>"},
        {"0.3 0.3 0.3 1", "0.3 0.3 0.3"},
        {"name=\"body\"", "name=\"k\xc3\xb6rper &amp; co\""},
        {" name=\"step\" type=\"ignored\"", ""},
    };
    ee_room clean;
    assert_ok(read_edited_sdf(&clean, "", ""));
    for (size_t i = 0; i < EE_COUNT(edits); i++) {
        ee_room room;
        assert_ok(read_edited_sdf(&room, edits[i].from, edits[i].to));
        assert_int_equal(room.count, 3);
        assert_memory_equal(room.models, clean.models, 3 * sizeof *room.models);
    }
}

TEST(other_sdf_is_refused_by_element_and_line) {
    static const edit edits[] = {
        {"<gravity>", "<include/><gravity>", "sdf_unsupported_element", "line 5: <include>"},
        {"<static>", "\n<plugin/><static>", "sdf_unsupported_element", "line 12: <plugin>"},
        {"<box>", "<sphere/><box>", "sdf_unsupported_element", "line 15: <sphere> in <geometry>"},
        {"0 0 -9.81", "0 0 <b/>-9.81", "sdf_unsupported_element", "<b> in <gravity>"},
        {"<world", "<?php x?><world", "sdf_unsupported_element", "line 4: <?php?>"},
        {"<pose>", "<pose relative_to='x'>", "sdf_unsupported_attribute",
         "12: the attribute \"rel"},
        {"<pose>", "<pose degrees='maybe'>", "sdf_value", "degrees"},
        {"<sdf", "<!DOCTYPE sdf [<!ENTITY a 'b'>]><sdf", "sdf_doctype", "line 3"},
        {"0.001", "&step;", "sdf_syntax", "line 7"},
        {"<?xml", "\n\n<x/><?xml", "sdf_unsupported_element", "line 3: <x>"},
        {"A pose", "Caf\xe9", "sdf_syntax", "UTF-8"},
        {"?>", " encoding='windows-1252'?>", "sdf_syntax", "UTF-8"},
        {"0 0 -9.81", "0 0\xc2\xa0-9.81", "sdf_value", "not ASCII"},
        {"</sdf>", "", "sdf_syntax", "in <sdf>"},
        {"\"1.8\"", "\"1.5\"", "sdf_version", "1.5"},
        {" name=\"wall\"", "", "sdf_missing_attribute", "line 26: <model>"},
        {"\"wall\"", "\"floor\"", "sdf_duplicate_model", "line 26"},
        {"<static>true</static>", "", "sdf_missing_element", "line 10: <model> has no <static>"},
        {"<link", "<pose>0 0 0 0 0 0</pose><link", "sdf_duplicate_element", "line 13"},
        {"<link", "oops<link", "sdf_unexpected_text", "line 13"},
        {"<static>true", "<static>false", "sdf_value", "line 11: <static> is \"false\""},
        {"-9.81", "-9.8", "sdf_value", "<gravity>"},
        {"12 12 0.2", "12 -12 0.2", "sdf_value", "line 15: <size>"},
        {"12 12 0.2", "12 12 0.201", "sdf_value", "even"},
        {"12 12 0.2", "12 12 0,2", "sdf_value", "\"12 12 0,2\""},
        {"12 12 0.2", "12 12 nan", "sdf_value", "<size>"},
        {"12 12 0.2", "12 0xc 0.2", "sdf_value", "<size>"},
        {"12 12 0.2", "12 1e999 0.2", "sdf_value", "<size>"},
        {"0 0 1 0 0 0", "0 0 1 0 0 1.57", "sdf_value", "line 28: <pose>"},
        {"0 0 1 0 0 0", "0.0005 0 1 0 0 0", "sdf_value", "whole millimetres"},
        {"0.6 0.6 0.6 1", "1 0 0 1", "sdf_value", "<ambient>"},
        {"12 12 0.2", "12 10 0.2", "sdf_size_mismatch", "\"floor\""},
        {"0 0 1 0 0 0", "0 0 0 0 0 0", "sdf_out_of_bounds", "line 26: <model> \"wall\""},
        {"3 0 0.1", "0 0 1", "sdf_duplicate_centre", "\"station\""},
    };
    for (size_t i = 0; i < EE_COUNT(edits); i++) {
        ee_room room;
        assert_says(read_edited_sdf(&room, edits[i].from, edits[i].to), &edits[i]);
    }
}

TEST(a_room_has_3_to_64_models) {
    ee_room room = {0};
    for (int i = 0; i < EE_ROOM_MOST_MODELS; i++) {
        room.models[i].box = (ee_box){{100 * i, 0, 0}, {100 * i + 2, 2, 2}};
        memset(room.models[i].name, 'a', (size_t)i + 1);
    }
    for (room.count = 1; room.count <= EE_ROOM_MOST_MODELS; room.count++) {
        ee_room read;
        EE_AUTO(ee_buffer_free) ee_buffer text = {0};
        ee_sdf_write(&text, &room);
        assert_int_equal(ee_sdf_read(&read, text.data, text.size, "") == EE_OK, room.count >= 3);
        if (room.count == EE_ROOM_MOST_MODELS) {
            replace(&text, "</world>", "<model name='more'/></world>");
            assert_refused(ee_sdf_read(&read, text.data, text.size, ""), EE_BAD_INPUT,
                           "sdf_model_count");
        }
    }
}

TEST(a_faulty_manifest_is_refused_by_key_and_line) {
    static const edit edits[] = {
        {"\"profile\"", "\"seed\": 4, \"profile\"", "manifest_schema", "line 3, seed"},
        {"\"profile\"", "\"note\": \"split A\", \"profile\"", "manifest_schema", "free text"},
        {"\"role\"", "\"note\": \"\", \"role\"", "manifest_schema", "roles[0].note"},
        {"\"profile\"", "\"sdf\": 1, \"profile\"", "json_duplicate_key", "line 4"},
        {": 1,", ": 2,", "manifest_schema", "schema_version"},
        {"world.sdf", "../world.sdf", "manifest_schema", "sdf.path"},
        {"\"sha256\": \"", "\"sha256\": \"0", "manifest_schema", "64 lowercase"},
        {"-3000", "-3000.5", "manifest_schema", "three integers"},
        {"-3000", "-8001", "manifest_schema", "spawn_mm"},
        {"\"barrier\"", "\"wall\"", "manifest_schema", "roles[1].role"},
        {"\"wall\"", "\"Wall\"", "roles_model_absent", "nearest is \"wall\""},
        {"\"wall\"", "\"floor\"", "roles_duplicate_model", "roles[1]"},
        {"\"barrier\"", "\"floor\"", "roles_count", "not 2 and 1"},
        {"-3000", "0", "spawn_inside_solid", "\"wall\""},
    };
    for (size_t i = 0; i < EE_COUNT(edits); i++) {
        ee_package package;
        EE_AUTO(ee_package_files_free) ee_package_files files = {0};
        assert_ok(ee_package_read(&files, EXAMPLE));
        assert_ok(ee_package_check(&package, &files, "room"));
        replace(&files.manifest, edits[i].from, edits[i].to);
        assert_says(ee_package_check(&package, &files, "room"), &edits[i]);
    }
}

TEST(a_spawn_may_have_a_decimal_point) {
    ee_package package;
    EE_AUTO(ee_package_files_free) ee_package_files files = {0};
    assert_ok(ee_package_read(&files, EXAMPLE));
    replace(&files.manifest, "-3000", "-2500.0");
    assert_ok(ee_package_check(&package, &files, "room"));
    assert_int_equal(package.room.spawn.at[0], -2500);
}

TEST(a_stored_package_of_version_1_opens) {
    ee_package package;
    assert_ok(ee_package_load(&package, SOURCE_DIR "/tests/samples/room-1"));
    assert_memory_equal(ee_digest_hex(&package.fingerprint).text, "a551acdcc677208a", 16);
    assert_string_equal(ee_digest_hex(&package.package).text,
                        "9cce19ef26f03cc518dadb50742cb14d6e8a9fceb21536d7ea366458afeeaa1c");
}

TEST(an_effective_world_is_no_package) {
    ee_room room;
    assert_ok(ee_room_generate(&room, 'C', 8));
    EE_AUTO(ee_buffer_free) ee_buffer text = {0};
    ee_effective_sdf(&text, &room);
    assert_null(strpbrk(text.data, "\"\\\n"));
    assert_int_equal(ee_sdf_read(&room, text.data, text.size, ""), EE_BAD_INPUT);
}

static void damage(ee_buffer *text, uint64_t *stream) {
    static const char likely[] = "0123456789 .-e<>/\"{}[],";
    const size_t at = ee_splitmix64_below(stream, text->size);
    if (ee_splitmix64_below(stream, 4) == 0) {
        memmove(text->data + at, text->data + at + 1, text->size - at);
        text->size--;
    } else {
        text->data[at] = likely[ee_splitmix64_below(stream, sizeof likely)];
    }
}

TEST(damaged_files_are_refused_or_give_a_room_that_reads_back) {
    uint64_t stream = 1;
    int accepted = 0;
    for (int i = 0; i < 3000; i++) {
        EE_AUTO(ee_package_files_free) ee_package_files files = {0};
        EE_AUTO(ee_package_files_free) ee_package_files again = {0};
        assert_ok(ee_package_read(&files, EXAMPLE));
        damage(i % 2 ? &files.sdf : &files.manifest, &stream);
        ee_package package;
        const ee_status status =
            i % 2 ? ee_sdf_read(&package.room, files.sdf.data, files.sdf.size, "world.sdf")
                  : ee_package_check(&package, &files, "room");
        if (status != EE_OK) {
            assert_int_equal(status, EE_BAD_INPUT);
            continue;
        }
        ee_room read;
        ee_sdf_write(&again.sdf, &package.room);
        assert_ok(ee_sdf_read(&read, again.sdf.data, again.sdf.size, "again"));
        for (size_t model = 0; model < read.count; model++) {
            assert_memory_equal(&read.models[model], &package.room.models[model],
                                offsetof(ee_room_model, role));
        }
        accepted++;
    }
    assert_in_range(accepted, 100, 1500);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sdf_as_people_type_it_is_the_same_room),
        cmocka_unit_test(other_sdf_is_refused_by_element_and_line),
        cmocka_unit_test(a_room_has_3_to_64_models),
        cmocka_unit_test(a_faulty_manifest_is_refused_by_key_and_line),
        cmocka_unit_test(a_spawn_may_have_a_decimal_point),
        cmocka_unit_test(a_stored_package_of_version_1_opens),
        cmocka_unit_test(an_effective_world_is_no_package),
        cmocka_unit_test(damaged_files_are_refused_or_give_a_room_that_reads_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
