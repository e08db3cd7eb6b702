"""The parts of the README and the guides that need a build or a backend."""

import os
import shutil
import subprocess

from chat_mock import chat_mock
from exams import editing
from harness import BUILD, ROOT, TOOLS, episodes, report
from manual import TUTORIAL, check_quotes, commands, fences, follow, save_files, section

SEARCH = f"{BUILD}:{os.environ['PATH']}"
TRAIN = """
from stable_baselines3 import A2C, PPO
for name, method in {"ppo": PPO, "a2c": A2C}.items():
    for world in ("CartPole-v1", "Acrobot-v1"):
        for seed in range(3):
            method("MlpPolicy", world, seed=seed).save(f"runs/{name}/{world}/{seed}.zip")
"""


def test_the_install_and_then_the_tutorial(tmp_path):
    clone = tmp_path / "a clöne"
    shutil.copytree(ROOT, clone, ignore=shutil.ignore_patterns(".*", "build", "dist", "runs"))
    # `make test` is a step of CI already. Optimising would take several times as long.
    install = commands(section("README.md", "Install")).replace("make test\n", "")
    quick = "CMAKE_C_FLAGS_RELEASE=-O0"
    shown = follow(install, clone, CMAKE_FLAGS=f"-D{quick}", SKBUILD_CMAKE_DEFINE=quick)
    assert "36,000 episodes" in shown and "2,080,926 steps" in shown

    work = tmp_path / "déjà vu"
    work.mkdir()
    search = f"{clone}/.venv/bin:{os.environ['PATH']}"
    shown = follow(commands(fences(TUTORIAL)), work, PATH=search)
    check_quotes(fences(TUTORIAL), shown)
    assert "0.00397" in shown
    assert report(work / "methods")["results"][0]["seen_share"] == 1
    assert list((work / "paper/figures").glob("*.svg"))


def test_the_readme_examines_checkpoints(tmp_path):
    python, chosen = TOOLS / "learning/bin/python", section("README.md", "Checkpoints")
    subprocess.run([python, "-c", TRAIN], cwd=tmp_path, check=True)
    save_files(chosen, tmp_path)
    # These models are untrained, so the verdict may be red.
    either_verdict = 'echoexam() { command echoexam "$@" || [ $? = 1 ]; }\n'
    follow(either_verdict + commands(chosen), tmp_path, PATH=SEARCH, ECHOEXAM_PYTHON=str(python))
    assert [row["failure"] for row in episodes(tmp_path / "results/paper")] == [""] * 240
    assert list((tmp_path / "paper/figures").glob("*.pdf"))


def test_the_readme_examines_a_model_agent(tmp_path):
    python, chosen = TOOLS / "frameworks/bin/python", section("README.md", "A model agent")
    save_files(chosen, tmp_path)
    with chat_mock() as server:
        with editing(tmp_path / "provider.json") as provider:
            provider["url"] = server.url
        shown = follow(commands(chosen), tmp_path, PATH=SEARCH, ECHOEXAM_PYTHON=str(python))
    assert server.requests and "Push 0 or 1?" in shown
    assert not report(tmp_path / "runs/model")["failures"]
