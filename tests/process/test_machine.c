/* What depends on the machine: finding a delegated cgroup, in a fake hierarchy, and the cures. */
#include "process/cgroup.h"
#include "process/cure.h"
#include "support/check.h"

#include <stdlib.h>
#include <unistd.h>

static void put(const ee_path *folder, const char *name, const char *text) {
    const ee_path path = ee_path_join(folder->text, name);
    assert_ok(ee_file_write(path.text, text, strlen(text), EE_WRITE_REPLACE));
}

TEST(only_a_delegated_parent_is_used) {
    ee_path mount;
    assert_ok(ee_folder_temporary(&mount));
    const ee_path slice = ee_path_join(mount.text, "app.slice");
    assert_ok(ee_folder_ensure(slice.text));
    put(&slice, "cgroup.subtree_control", "cpu memory pids\n");
    put(&slice, "cgroup.procs", "");
    const char *own = "0::/app.slice/shell.scope\n";
    assert_string_equal(ee_cgroup_delegated(own, mount.text, 0).text, "");

    const uid_t user = geteuid() ? geteuid() : 4321;
    assert_int_equal(chown(slice.text, user, (gid_t)-1), 0);
    assert_int_equal(chown(ee_path_join(slice.text, "cgroup.procs").text, user, (gid_t)-1), 0);
    assert_string_equal(ee_cgroup_delegated(own, mount.text, user).text, slice.text);

    assert_string_equal(ee_cgroup_delegated(own, mount.text, user + 1).text, "");
    assert_string_equal(ee_cgroup_delegated("0::/\n", slice.text, user).text, "");
    assert_string_equal(ee_cgroup_delegated("4:memory:/app.slice/x\n", mount.text, user).text, "");
    put(&slice, "cgroup.subtree_control", "pids\n");
    assert_string_equal(ee_cgroup_delegated(own, mount.text, user).text, "");
    assert_ok(ee_tree_remove(mount.text));
}

TEST(a_kill_for_memory_is_read_from_the_events) {
    ee_path cgroup;
    assert_ok(ee_folder_temporary(&cgroup));
    put(&cgroup, "memory.events", "low 0\nhigh 0\nmax 9\noom 1\noom_kill 0\noom_group_kill 0\n");
    assert_false(ee_cgroup_ran_out_of_memory(&cgroup));
    put(&cgroup, "memory.events", "low 0\nhigh 0\nmax 9\noom 1\noom_kill 1\noom_group_kill 0\n");
    assert_true(ee_cgroup_ran_out_of_memory(&cgroup));
    assert_ok(ee_tree_remove(cgroup.text));
}

TEST(each_machine_gets_its_cure) {
    const char *denied = "bwrap: setting up uid map: Permission denied";
    const struct {
        const char *said;
        ee_machine machine;
        const char *cure;
    } cases[] = {
        {denied, {.apparmor_restricts = true}, "apparmor_parser"},
        {denied, {.namespaces_off = true, .docker = true}, "max_user_namespaces"},
        {denied, {.docker = true}, "systempaths=unconfined"},
        {denied, {.docker = true, .apparmor_restricts = true}, "apparmor=echoexam"},
        {denied, {.apptainer = true}, "Apptainer"},
        {denied, {0}, "user namespaces"},
        {"bwrap: Unknown option --disable-userns", {.docker = true}, "0.8"},
    };
    for (size_t i = 0; i < EE_COUNT(cases); i++) {
        assert_non_null(strstr(ee_sandbox_cure(cases[i].said, cases[i].machine), cases[i].cure));
    }
}

TEST(the_systems_bubblewrap_is_taken_if_it_serves) {
    ee_path folder;
    assert_ok(ee_folder_temporary(&folder));
    const ee_path before = ee_path_of("%s", getenv("PATH"));
    setenv("PATH", folder.text, 1);
    const ee_host host = {0};
    assert_false(ee_system_bubblewrap_serves(&host));
    const struct {
        const char *version;
        mode_t mode;
        bool serves;
    } cases[] = {{"0.8.0", 0755, true},  {"0.11.0", 0755, true}, {"1.0", 0755, true},
                 {"0.4.0", 0755, false}, {"", 0755, false},      {"0.8.0", 04755, false}};
    for (size_t i = 0; i < EE_COUNT(cases); i++) {
        put(&folder, "bwrap", ee_path_of("#!/bin/sh\necho bubblewrap %s", cases[i].version).text);
        assert_int_equal(chmod(ee_path_join(folder.text, "bwrap").text, cases[i].mode), 0);
        assert_int_equal(ee_system_bubblewrap_serves(&host), cases[i].serves);
    }
    setenv("PATH", before.text, 1);
    assert_ok(ee_tree_remove(folder.text));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_delegated_parent_is_used),
        cmocka_unit_test(a_kill_for_memory_is_read_from_the_events),
        cmocka_unit_test(each_machine_gets_its_cure),
        cmocka_unit_test(the_systems_bubblewrap_is_taken_if_it_serves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
