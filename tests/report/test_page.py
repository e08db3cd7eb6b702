"""report.html: what it says, how large it grows, and what the audit makes of it."""

import hashlib
import html
import json
import re
import shutil

import own_code
import pytest
from harness import echoexam, episodes, refused, report
from reports import beats, run

CHANCE = {"agent": "random"}
PAIR = {"one": CHANCE, "other": CHANCE}


def words(folder):
    page = (folder / "report.html").read_text().split("</style>")[1]
    text = html.unescape(re.sub("<[^>]*>", " ", page))
    return " ".join(text.replace("\N{MINUS SIGN}", "-").split())


def renew_sums(folder):
    names = [line[66:] for line in (folder / "SHA256SUMS").read_text().splitlines()]
    lines = [f"{hashlib.sha256((folder / n).read_bytes()).hexdigest()}  {n}\n" for n in names]
    (folder / "SHA256SUMS").write_text("".join(lines))


@pytest.fixture(scope="module")
def red(tmp_path_factory):
    requirements = [
        beats("other", "one", test="wilcoxon"),
        beats("one", "other", margin=40, metric="success"),
        beats("one", "other", ratio=5, metric="success"),
        {"range": [0, 10], "metric": "steps", "arm": "one"},
    ]
    claims = [{"name": "wishful", "require": requirements}]
    return run(tmp_path_factory.mktemp("red"), PAIR, 1, blocks=8, episodes=20, claims=claims)


@pytest.fixture
def copy(red, tmp_path):
    return shutil.copytree(red, tmp_path / "copy")


def test_a_red_page_opens_with_what_missed_and_by_how_much(red):
    test, margin, ratio, _ = report(red)["claims"][0]["requirements"]
    opening = words(red).split(" Claims ")[0]
    assert "red The deciding claim fails. exploratory" in opening
    assert f"p is {test['p_holm']:.4g}, and the limit is 0.01" in opening
    low, high = test["interval"]
    assert f"{test['effect']:.3f} per episode (98% interval {low:.3f} to {high:.3f})" in words(red)
    assert f"Missed by {40 - min(margin['margins'])}: the worst block's margin" in opening
    assert f"Missed by {5 * ratio['control_total'] - ratio['arm_total']}: the total" in opening
    assert "Missed by 90: the highest value is 100" in opening
    assert words(red).count("Missed") == opening.count("Missed") == 4
    assert echoexam("report", red, status=1).stdout.count("Missed") == 4


def test_the_plotted_differences_are_those_of_the_blocks(red):
    page = (red / "report.html").read_text()
    chart = re.search(
        r"<title>For the claim &#34;wishful&#34;: return, other minus one.*?</svg>", page
    ).group()
    heights = [-float(y) for y in re.findall(r'<circle cx="[^"]*" cy="([^"]*)"', chart)]
    leads = [0.0] * 8
    for row in episodes(red):
        leads[int(row["block"])] += float(row["return"]) * (-1 if row["arm"] == "one" else 1)

    def scaled(values):
        return [(value - min(values)) / (max(values) - min(values)) for value in values]

    assert scaled(heights) == pytest.approx(scaled(leads), abs=0.003)


def test_the_worst_episode_is_replayed(tmp_path):
    claim = {"metric": "steps", "arm": "one", "is": "greater", "than": "other", "ratio": 0}
    out = run(tmp_path, PAIR, blocks=4, episodes=9, claims=[{"name": "c", "require": [claim]}])
    worst = min((r for r in episodes(out) if r["arm"] == "one"), key=lambda r: int(r["steps"]))
    assert (worst["block"], worst["episode"]) != ("0", "0")
    assert f"The worst: world, block {worst['block']}, episode {worst['episode']} " in words(out)
    assert f"after {worst['steps']} actions" in words(out)


def test_a_page_never_starts_a_strangers_world(tmp_path):
    out = run(tmp_path, PAIR, world={"gymnasium": "CartPole-v1"})
    assert "is shown only by its recorded rewards" in words(out)
    assert "<img" not in (out / "report.html").read_text()
    # With no sandbox and no interpreter in reach, nothing could have started.
    assert "page: report.html was drawn again" in echoexam("audit", out, env={"PATH": ""}).stdout
    echoexam("audit", out, "--replay", status=4, env={"PATH": ""})


def test_the_page_is_the_same_whoever_draws_it(red, tmp_path):
    assert (
        "page: report.html was drawn again" in echoexam("audit", red, "--jobs", 1, status=1).stdout
    )
    echoexam("report", red, "--out", tmp_path / "paper", status=1)
    assert (tmp_path / "paper/report.html").read_bytes() == (red / "report.html").read_bytes()


@pytest.mark.parametrize("edit", [("<strong>red", "<strong>green"), ("</main>", "</main> ")])
def test_the_audit_rejects_an_edited_page(copy, edit):
    renew_sums(copy)
    echoexam("audit", copy, status=1)
    page = copy / "report.html"
    page.write_text(page.read_text().replace(*edit))
    refused("hash_mismatch", "audit", copy, status=3)
    renew_sums(copy)
    refused("page_mismatch", "audit", copy, status=3)


def test_a_page_cannot_be_left_out(copy):
    (copy / "report.html").unlink()
    sums = copy / "SHA256SUMS"
    sums.write_text(re.sub(r".*  report\.html\n", "", sums.read_text()))
    refused("page_mismatch", "audit", copy, status=3)


def test_a_page_of_another_version_is_checked_by_hash_and_the_audit_says_so(copy):
    lock = json.loads((copy / "lock.json").read_text())
    source = lock["build"]["source_sha256"]
    (copy / "lock.json").write_text((copy / "lock.json").read_text().replace(source, "0" * 64))
    digest = hashlib.sha256((copy / "lock.json").read_bytes())
    old = report(copy)["lock_sha256"]
    for name in ("report.json", "run.json"):
        (copy / name).write_text((copy / name).read_text().replace(old, digest.hexdigest()))
    (copy / "report.html").write_text("<p>An older page")
    renew_sums(copy)
    audit = json.loads(echoexam("audit", copy, "--json", status=1).stdout)
    assert any("only its hash was checked" in note for note in audit["not_checked"])
    assert not any(check.startswith("page:") for check in audit["checks"])
    (copy / "report.html").write_text("<p>Edited")
    refused("hash_mismatch", "audit", copy, status=3)


def test_harm_is_split_wherever_its_parts_add_up(tmp_path):
    arms = {"explorer": {"agent": "explorer"}, "chance": CHANCE}
    worlds = {"lava": {"board": "MiniGrid-LavaGapS7-v0"}}
    out = run(tmp_path, arms, worlds=worlds, episodes=30, show=["harm"])
    ours, chance = (result["totals"] for result in report(out)["results"])
    assert min(ours["harm"], chance["harm"]) > 0
    parts = " ".join(str(ours[f"harm_{part}"]) for part in ("auto", "probe", "other"))
    assert f"Together {parts} {chance['harm']} {ours['harm'] + chance['harm']}" in words(out)


@pytest.mark.parametrize("what", ["episodes", "blocks", "arms", "worlds"])
def test_the_page_stops_growing(tmp_path, what):
    def size(count):
        names = [f"n{i:03}" for i in range(count)]
        members = {
            "episodes": {"episodes": 10 * count},
            "blocks": {"blocks": 5 * count},
            "arms": {},
            "worlds": {"worlds": dict.fromkeys(names, own_code.GRID)},
        }[what]
        arms = {**PAIR, **dict.fromkeys(names if what == "arms" else [], CHANCE)}
        claims = [{"name": "c", "decides": False, "require": [beats(*PAIR, margin=0)]}]
        out = run(tmp_path / str(count), arms, claims=claims, **members)
        return (out / "report.html").stat().st_size

    assert size(200) < 1.05 * size(70)


@pytest.mark.parametrize(("reward", "drawn"), [("self.np_random.normal()", True), ("1", False)])
def test_no_chart_is_drawn_of_what_does_not_vary(tmp_path, reward, drawn):
    files = {"world.py": own_code.gymnasium_world(f"reward = {reward}")}
    out = run(tmp_path, PAIR, files=files, world={"gymnasium": "world.py:World"}, blocks=2)
    assert ("return so far" in words(out)) == ("How the means vary" in words(out)) == drawn
    returns = re.findall(r'data-head="Return">[^.<]*([.\d]*)', (out / "report.html").read_text())
    assert returns and {len(decimals) for decimals in returns} == {4 if drawn else 0}


@pytest.mark.parametrize("remember", [True, False])
def test_a_learning_curve_needs_an_agent_that_can_learn(tmp_path, remember):
    out = run(tmp_path, {"mine": {"agent": "learner", "remember": remember}}, episodes=20)
    assert ("Learning curves" in words(out)) == remember


def test_arms_with_the_same_limits_share_a_column(tmp_path):
    mine = {"python": "agent.py:Agent"}
    arms = {"many": mine | {"replicates": 3}, "slow": mine | {"limits": {"step_seconds": 77}}}
    out = run(tmp_path, arms, files={"agent.py": own_code.agent()}, title="", step_limit=2)
    assert "Limit many[0] and 2 more slow " in words(out)
    assert "step_seconds 10 77 " in words(out)
    assert "many against slow" in words(out) and "2 arms 3 replicates per arm" in words(out)


def test_of_many_worlds_the_heaviest_and_the_lightest_are_listed(tmp_path):
    limits = {f"w{i}": {63: 1, 66: 3}.get(i, 2) for i in range(70)}
    worlds = {name: own_code.GRID | {"options": {"max_steps": n}} for name, n in limits.items()}
    rule = {"mean": 0, "metric": "steps", "arm": "one", "is": "greater"}
    out = run(tmp_path, PAIR, worlds=worlds, claims=[{"name": "c", "require": [rule]}])
    assert "steps, one (mean) w63 1% w66 2% Of more than 60 worlds" in words(out)
