#include "base/files.h"
#include "evidence/signature.h"
#include "support/check.h"

#include <unistd.h>

/* The `openssl` command made both, over the digest of "result", by docs/reference/seal-formats.md.
 */
#define SAMPLE SOURCE_DIR "/tests/samples/signature"

TEST(the_stored_sample_verifies_and_no_changed_one_does) {
    json_auto_t *signature = NULL;
    assert_ok(ee_json_load(&signature, SAMPLE ".json", 1024));
    ee_digest key;
    assert_ok(ee_key_read_public(&key, SAMPLE ".pub"));
    ee_digest digest = ee_sha256("result", 6);
    assert_ok(ee_signature_verify(signature, &digest, &key));

    const char *name;
    json_t *member;
    json_object_foreach (signature, name, member) {
        json_auto_t *changed = json_copy(signature);
        ee_path text = ee_path_of("%s", json_is_string(member) ? json_string_value(member) : "1");
        text.text[0] = text.text[0] == '0' ? '1' : '0';
        assert_ok(ee_json_set(changed, name, json_string(text.text)));
        assert_refused(ee_signature_verify(changed, &digest, NULL), EE_BAD_EVIDENCE,
                       "signature_invalid");
    }
    assert_refused(ee_signature_verify(NULL, &digest, &key), EE_BAD_EVIDENCE, "signature_invalid");
    assert_refused(ee_signature_verify(signature, &digest, &digest), EE_BAD_EVIDENCE,
                   "signature_other_key");
    digest.bytes[31] ^= 1;
    assert_refused(ee_signature_verify(signature, &digest, &key), EE_BAD_EVIDENCE,
                   "signature_invalid");
}

static void require_key(const char *name, const ee_digest *expected) {
    ee_digest key;
    assert_ok(ee_key_read_public(&key, name));
    require(ee_digest_equal(&key, expected));
}

TEST(a_new_key_is_private_signs_and_overwrites_nothing) {
    ee_path scratch;
    assert_ok(ee_folder_temporary(&scratch));
    const ee_path private = ee_path_join(scratch.text, "key");
    const ee_path public = ee_path_join(scratch.text, "key.pub");
    ee_digest key;
    ee_digest other;
    assert_ok(ee_key_generate(&key, private.text));
    struct stat facts;
    require(stat(private.text, &facts) == 0 && (facts.st_mode & 0777) == 0600);
    assert_refused(ee_key_generate(&other, private.text), EE_BAD_INPUT, "output_exists");

    const ee_digest digest = ee_sha256("result", 6);
    json_auto_t *signature = NULL;
    assert_refused(ee_sign(&signature, public.text, &digest), EE_BAD_INPUT, "key_unreadable");
    assert_ok(ee_sign(&signature, private.text, &digest));
    assert_ok(ee_signature_verify(signature, &digest, &key));
    assert_refused(ee_key_read_public(&other, private.text), EE_BAD_INPUT, "key_unreadable");
    assert_refused(ee_key_read_public(&other, "abcd"), EE_BAD_INPUT, "key_unreadable");

    require(unlink(private.text) == 0);
    assert_refused(ee_key_generate(&other, private.text), EE_BAD_INPUT, "output_exists");
    require(!ee_path_exists(private.text));
    require_key(public.text, &key);
    require_key(ee_digest_hex(&key).text, &key);
    const ee_path saved = ee_path_of("\xef\xbb\xbf %s\r\n", ee_digest_hex(&key).text);
    assert_ok(ee_file_write(public.text, saved.text, strlen(saved.text), EE_WRITE_REPLACE));
    require_key(public.text, &key);
    assert_ok(ee_tree_remove(scratch.text));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_stored_sample_verifies_and_no_changed_one_does),
        cmocka_unit_test(a_new_key_is_private_signs_and_overwrites_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
