"""What a declared folder stands for: its links, and the keys that people keep in it."""

import json
import os
import shutil

import pytest
from exams import own_protocol, quick_python, run  # noqa: F401
from harness import echoexam, refused
from own_code import agent

KEY = "made-up-key"


def put(path, text=KEY):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target)


def exam(folder, check="pass", **arm):
    return own_protocol(folder, agent(init=check), arm, episodes=1, step_limit=1)


def warnings(out):
    return "\n".join(json.loads((out / "run.json").read_text()).get("warnings", []))


def holds_key(out):
    return any(KEY.encode() in path.read_bytes() for path in out.rglob("*") if path.is_file())


def test_keys_in_a_folder_reach_neither_the_sandbox_nor_the_result(tmp_path):
    put(tmp_path / "pkg/.hydra/config.yaml")
    check = "assert os.listdir('pkg') == ['.hydra']"
    path = exam(tmp_path, check, folders=["pkg"])
    assert holds_key(run(path, tmp_path / "control")) and not warnings(tmp_path / "control")

    put(tmp_path / "pkg/.hydra/config.yaml", "plain")
    secrets = [".env", ".env.local", ".git/config", "sub/.git", ".dvc/config.local", ".netrc"]
    for name in [*secrets, ".gitignore", ".DS_Store"]:
        put(tmp_path / "pkg" / name)
    put(tmp_path / "home/.ssh/key")
    link(tmp_path / "pkg/settings", "../home/.ssh/key")
    out = run(path, tmp_path / "out")
    assert not holds_key(out)
    assert all(name in warnings(out) for name in (".env.local", "sub/.git", "settings"))
    echoexam("audit", out, "--rerun")


def test_a_secret_that_is_declared_by_name_is_shown_but_not_stored(tmp_path):
    put(tmp_path / ".env")
    out = run(exam(tmp_path, "open('.env')", files=[".env"]), tmp_path / "out")
    assert not holds_key(out) and "only its hash" in warnings(out)
    echoexam("audit", out)


def test_what_looks_like_a_key_gets_a_warning(tmp_path):
    keys = {"WANDB_API_KEY": "a", "HF_TOKEN": "a", "X": "sk-" + "a" * 20, "DB": "pg://me:pw@host"}
    plain = {"TOKENIZERS_PARALLELISM": "0", "MAX_TOKENS": "9", "EMPTY_KEY": "", "U": "http://a:1/"}
    arguments = {"api_key": "a", "obs_key": "image"}
    out = run(exam(tmp_path, variables=keys | plain, arguments=arguments), tmp_path / "out")
    named = {line.split()[0] for line in warnings(out).splitlines()}
    assert named == {"arguments.api_key", *(f"variables.{name}" for name in keys)}


@pytest.mark.parametrize("absolute", [False, True])
def test_linked_checkpoints_are_read_and_locked(tmp_path, absolute):
    """A Hugging Face snapshot, with a file of DVC's and a linked folder in it."""
    blob, snapshot = tmp_path / "hub/blobs/a1", tmp_path / "hub/snapshots/rev"
    cached, beside = tmp_path / "repo/.dvc/cache/files/md5/b2/c3", tmp_path / "hub/blobs/other"
    for path in (blob, cached, beside, tmp_path / "hub/blobs/d4"):
        put(path, path.name)
    link(snapshot / "model.bin", "../../blobs/a1")
    link(snapshot / "data.pt", cached)
    link(snapshot / "vae", "../older")
    link(tmp_path / "hub/snapshots/older/vae.bin", "../../blobs/d4")
    link(snapshot / "up", "..")
    link(snapshot / "gone", "nowhere")
    link(tmp_path / "exam/model", snapshot)
    folder = str(tmp_path / "exam/model") if absolute else "model"
    check = f"""
        names = ("model.bin", "data.pt", "vae/vae.bin")
        assert [open("{folder}/" + name).read() for name in names] == ["a1", "c3", "d4"]
        assert not os.path.exists("{beside}")"""
    path = exam(tmp_path / "exam", check, folders=[folder])
    out = run(path, tmp_path / "out")
    assert "gone" in warnings(out)
    echoexam("audit", out, "--rerun")
    put(tmp_path / "hub/blobs/d4", "changed")
    stale = ("run", path, "--lock", out / "lock.json", "--out", tmp_path / "stale")
    refused("lock_stale", *stale, status=3)


@pytest.mark.parametrize("absolute", [False, True])
def test_a_link_is_no_way_to_what_is_private(tmp_path, absolute):
    put(tmp_path / "model/weights")
    os.mkdir(tmp_path / "exam")
    link(tmp_path / "exam/model", "../model")
    path = exam(tmp_path / "exam", folders=[str(tmp_path / "model") if absolute else "model"])
    out = tmp_path / "runs/out"
    shutil.rmtree(run(path, out))
    for target in (path, out.parent, "/proc/self/environ"):
        link(tmp_path / "model/innocent", target)
        refused("private_path_shown", "run", path, "--out", out)
        (tmp_path / "model/innocent").unlink()
