"""`echoexam compare`, and arms of scores."""

import json
import random

import pytest
from exams import protocol
from harness import ROOT, echoexam, episodes, refused, report, save
from scipy import stats

SAMPLE = (ROOT / "tests/samples/scores.csv").read_text()
PAIR = ["--arm", "ppo", "--than", "a2c"]
CLAIM = {"test": "stratified", "metric": "return", "arm": "ppo", "is": "greater", "than": "a2c"}


def arguments(folder, text, *more):
    (folder / "scores.csv").write_text(text)
    out = folder / f"out-{len(list(folder.iterdir()))}"
    return ["compare", folder / "scores.csv", *PAIR, "--out", out, *more]


def compare(folder, text, *more, status=0):
    """With no program on the path."""
    done = echoexam(*arguments(folder, text, "--json", *more), status=status, env={"PATH": ""})
    return json.loads(done.stdout)


def requirement(document):
    return document["claims"][0]["requirements"][0]


def table(**arms):
    """Each arm is a list of worlds, each a list of runs."""
    return "arm,world,replicate,return\n" + "".join(
        f"{arm},w{world},{run},{score}\n"
        for arm, worlds in arms.items()
        for world, runs in enumerate(worlds)
        for run, score in enumerate(runs)
    )


def test_a_result_is_imported_and_its_audit_needs_only_the_folder(tmp_path):
    command = arguments(tmp_path, SAMPLE)
    said, out = echoexam(*command).stdout, command[-1]
    assert "The test is stratified, because" in " ".join(said.split())
    assert report(out)["grade"] == "imported" and report(out)["warnings"] == []
    assert requirement(report(out))["p_value"] == pytest.approx(1 / 400)
    assert "Nothing was replayed" in (out / "report.html").read_text()
    (tmp_path / "scores.csv").unlink()
    audit = json.loads(echoexam("audit", out, "--rerun", "--self-test", "--json").stdout)
    assert audit["levels"]["figures"] and not audit["levels"]["replay"]
    assert any("imported scores" in note for note in audit["not_checked"])
    assert audit["self_test"][-1]["rejected_as"] == "lock_mismatch"
    again = compare(tmp_path, (out / "episodes.csv").read_text())
    assert again["results"] == report(out)["results"]


def test_the_stored_imported_result_stays_sound():
    audit = json.loads(echoexam("audit", ROOT / "tests/samples/result-imported-1", "--json").stdout)
    assert (audit["verdict"], audit["grade"]) == ("green", "imported")


def test_a_scale_is_written_into_each_world(tmp_path):
    scale = tmp_path / "scale.csv"
    scale.write_text("Game;Random;Human\nQbert;163,9;13.455\nPong;-20,7;14,6\nAlien;1;2\n")
    command = arguments(tmp_path, SAMPLE, "--scale", scale)
    echoexam(*command)
    worlds = json.loads((command[-3] / "protocol.json").read_text())["worlds"]
    assert [world["scale"] for world in worlds.values()] == [[-20.7, 14.6], [163.9, 13455]]
    scale.write_text("world,zero,one\nPong,0,1\n")
    assert "Qbert" in refused("bad_scale", *arguments(tmp_path, SAMPLE, "--scale", scale))


def test_falling_scales_make_a_lower_return_the_better_one(tmp_path):
    scores = table(ppo=[[5, 6, 7]] * 2, a2c=[[1, 2, 3]] * 2)
    scale = tmp_path / "scale.csv"
    for rows, status in (("w0,0,9\nw1,0,9", 0), ("w0,9,0\nw1,9,0", 1)):
        scale.write_text(f"world,zero,one\n{rows}\n")
        compare(tmp_path, scores, "--scale", scale, status=status)
    scale.write_text("world,zero,one\nw0,0,9\nw1,9,0\n")
    assert "one direction" in refused("bad_scale", *arguments(tmp_path, scores, "--scale", scale))


def test_a_shift_is_said_to_ignore_scales(tmp_path):
    scores = table(ppo=[[5, 6, 7]] * 2, a2c=[[1, 2, 3]] * 2)
    (tmp_path / "scale.csv").write_text("world,zero,one\nw0,0,900\nw1,0,900\n")
    shift, scale = ["--set", "claims.0.require.0.by=0.1"], ["--scale", tmp_path / "scale.csv"]
    for options, warned in ((shift, False), (scale, False), (shift + scale, True)):
        assert ("does not apply" in json.dumps(compare(tmp_path, scores, *options))) == warned


def test_a_plan_knows_no_time_for_imported_scores(tmp_path):
    command = arguments(tmp_path, SAMPLE)
    echoexam(*command)
    (claim,) = json.loads(echoexam("plan", command[-1], "--json").stdout)["claims"]
    assert {size["seconds"] for size in claim["sizes"]} == {None}


def test_one_world_gets_the_permutation_test_with_unequal_runs(tmp_path):
    ours, theirs = [9, 7, 7, 8, 6.5, 9], [3, 6.75, 3, 5, 4]
    found = requirement(compare(tmp_path, table(ppo=[ours], a2c=[theirs])))
    oracle = stats.permutation_test(
        (ours, theirs), lambda a, b: a.mean() - b.mean(), alternative="greater"
    )
    assert found["test"] == "permutation" and found["p_value"] == pytest.approx(oracle.pvalue)


def test_too_many_runs_for_that_are_ranked(tmp_path):
    scores = random.Random(1).sample(range(1000), 60)
    ours, theirs = [score + 400.5 for score in scores[:30]], scores[30:]
    found = requirement(compare(tmp_path, table(ppo=[ours], a2c=[theirs])))
    oracle = stats.mannwhitneyu(ours, theirs, alternative="greater", method="exact")
    assert found["test"] == "stratified" and found["p_value"] == pytest.approx(oracle.pvalue)


def test_worlds_with_equal_scores_are_each_a_unit(tmp_path):
    found = requirement(compare(tmp_path, table(ppo=[[1]] * 8, a2c=[[0]] * 8)))
    assert (found["test"], found["unit"], found["p_value"]) == ("wilcoxon", "world", 2**-8)


def test_our_own_episodes_give_the_test_of_their_exam(tmp_path):
    arms = {"ppo": {"agent": "prior"}, "a2c": {"agent": "random"}}
    claims = [{"name": "better", "require": [CLAIM | {"test": "wilcoxon"}]}]
    path = protocol(tmp_path, arms=arms, blocks=11, claims=claims)
    echoexam("run", path, "--out", tmp_path / "played")
    played = requirement(report(tmp_path / "played"))
    found = requirement(compare(tmp_path, (tmp_path / "played/episodes.csv").read_text()))
    assert found["unit"] == "block"
    assert (found["p_value"], found["effect"]) == (played["p_value"], played["effect"])


@pytest.mark.parametrize("extra", ["", "ppo,w,0,2,5,\n"], ids=["even", "ragged"])
def test_a_failed_episode_helps_no_claim(tmp_path, extra):
    text = "arm,world,replicate,episode,return,failure\n" + extra
    for run in range(10):
        arm, score = ("ppo", 5) if run < 5 else ("a2c", 2)
        text += f"{arm},w,{run},0,{score},\n{arm},w,{run},1,{score},\n"
    assert requirement(compare(tmp_path, text))["effect"] == 3
    text = text.replace("a2c,w,9,1,2,", "a2c,w,9,1,0,agent_crashed")
    assert "no bound" in requirement(compare(tmp_path, text, status=1))["reason"]
    bounded = requirement(compare(tmp_path, text, "--set", "bounds.return=[0,12]", status=1))
    assert bounded["control_mean"] == (4 if extra else 3)


def test_an_export_of_weights_and_biases_gives_the_same(tmp_path):
    text = '"Name","State","Notes","algo","env_id","seed","eval/mean_reward","train/reward"\n'
    for line in reversed(SAMPLE.splitlines()[1:]):
        cells = ["run-" + line[-3:], "finished", "two\nlines, here", *line.split(","), "0"]
        text += ",".join(f'"{cell}"' for cell in cells) + "\n"
    assert "train/reward" in refused("column_ambiguous", *arguments(tmp_path, text))
    named = compare(tmp_path, text, "--column", "return=eval/mean_reward")
    assert named["claims"] == compare(tmp_path, SAMPLE)["claims"]


@pytest.mark.parametrize(
    ("old", "new", "code", "words"),
    [
        ("a2c,Qbert,1,850\n", "", "run_missing", "the run 1 of a2c in Qbert"),
        ("a2c,Qbert,1,850", "a2c,Qbert,1,", "run_missing", "line 12: the run 1 of a2c in Qbert"),
        ("a2c,Qbert", "a2c,qbert", "run_missing", "no run of ppo in qbert"),
        (
            "ppo,Pong,2",
            "ppo,Pong,0",
            "run_repeated",
            "line 4: the run 0 of ppo in Pong is on line 2",
        ),
        ("20.5", "20,5", "csv_syntax", "line 2"),
        ("20.5", '"20,5"', "number_ambiguous", "line 2"),
        ("20.5", "inf", "not_a_number", "line 2"),
        ("return", "points", "column_missing", '"points"'),
        ("ppo", "PPO", "unknown_arm", '"PPO"'),
        ("Pong", "=Pong", "bad_name", "=Pong"),
    ],
)
def test_a_fault_is_named_and_nothing_is_written(tmp_path, old, new, code, words):
    command = arguments(tmp_path, SAMPLE.replace(old, new))
    assert words in refused(code, *command)
    assert not command[-1].exists()


def test_a_table_of_another_shape_is_told_the_cure(tmp_path):
    wide = "seed,ppo,a2c\n0,5,3\n1,6,2\n"
    assert "column for each arm" in refused("column_missing", *arguments(tmp_path, wide))
    curve = "algo,seed,step,score\nppo,0,100,3\nppo,0,200,5\n"
    message = refused("run_repeated", *arguments(tmp_path, curve))
    assert "the run 0 of ppo is on line 2" in message and "learning curve" in message


def test_numbers_that_do_not_show_their_decimal_mark_are_refused(tmp_path):
    text = table(ppo=[[1.375] * 5], a2c=[[1.125] * 5])
    assert requirement(compare(tmp_path, text))["effect"] == 0.25
    refused("number_ambiguous", *arguments(tmp_path, text.replace(",", ";")))


def test_other_arms_are_described_unless_they_lack_runs(tmp_path):
    found = compare(tmp_path, SAMPLE + "dqn,Pong,0,1\ndqn,Qbert,0,2\nsac,Pong,0,3\n")
    assert {row["arm"] for row in found["results"]} == {"ppo", "a2c", "dqn"}
    assert found["limitations"][0].endswith("left out: sac.")


def test_scores_stand_beside_a_played_arm_but_share_no_seeds(tmp_path):
    (tmp_path / "old.csv").write_text("seed,score\n" + "".join(f"{n},{n + 2}\n" for n in range(30)))
    arms = {"ppo": {"scores": "old.csv"}, "a2c": {"agent": "random"}}

    def write(rule):
        claims = [{"name": "better", "require": [rule]}]
        return protocol(tmp_path, arms=arms, blocks=1, alpha=0.05, claims=claims)

    out = tmp_path / "out"
    echoexam("run", write(CLAIM | {"test": "permutation"}), "--out", out)
    assert report(out)["grade"] == "imported" and requirement(report(out))["arm_mean"] == 16.5
    assert [row["seed"] for row in episodes(out)] == [""] * 30 + ["0", "1", "2"]
    assert json.loads(echoexam("audit", out, "--json").stdout)["levels"]["episodes_replayed"] == 3
    refused("bad_claim", "validate", write({"range": [0, 99], "metric": "return", "arm": "ppo"}))
    (tmp_path / "old.csv").write_text("block,score\n" + "".join(f"{n},2\n" for n in range(7)))
    claims = [{"name": "better", "require": [CLAIM | {"test": "wilcoxon"}]}]
    paired = protocol(tmp_path, arms=arms, claims=claims)
    assert "same seeds" in refused("bad_claim", "validate", paired)


def test_a_protocol_may_choose_worlds_that_are_only_names(tmp_path):
    (tmp_path / "scores.csv").write_text(SAMPLE)
    arms = {"ppo": {"scores": "scores.csv"}, "old": {"scores": "scores.csv", "arm": "a2c"}}
    document = {"format": 1, "worlds": ["Pong"], "arms": arms}
    echoexam("run", save(tmp_path / "p.json", document), "--out", tmp_path / "out")
    totals = [row["totals"]["return"] for row in report(tmp_path / "out")["results"]]
    assert totals == [57.75, -5.75]
    stored = json.loads((tmp_path / "out/protocol.json").read_text())
    stored["arms"]["chance"] = {"agent": "random"}
    refused("world_unsuited", "validate", save(tmp_path / "p.json", stored))
