"""Results whose reports the tests read."""

import numpy as np
import own_code
from harness import echoexam

# Each tries to leave the text in one format or more. A name has at most 64 bytes.
ATTACKS = [
    "</title></text></pre><script>alert(1)</script>",
    "a\" onload='x' <img src=x onerror=alert(1)>]]>&amp;",
    r"[1]\input{/etc/passwd}$&#^_~%}\\ --- ''",
    "a|b *c* `d` [e](http://f.test) www.g.test ![h](i)",
    "%s%n,=1+1;=2+2 é ð 日本 🙂",
]
CONTROLS = "\x1b[2J\x07\r\u202e\x85\uffff\n# x"


def beats(arm, control, **more):
    return {"metric": "return", "arm": arm, "is": "greater", "than": control, **more}


def run(folder, arms, status=0, files=(), **members):
    protocol = own_code.write_protocol(folder, arms, files=files, **members)
    echoexam("run", protocol, "--out", folder / "out", status=status)
    return folder / "out"


def hostile(folder):
    """A red result with the attacks in every text that a user or an agent controls."""
    everything = " ".join(ATTACKS) + CONTROLS
    arms = {name: {"agent": "random"} for name in ATTACKS[1:]}
    arms[ATTACKS[0]] = {"python": "agent.py:Agent"}
    source = own_code.agent(f"raise ValueError({everything!r})")
    requirements = [beats(*ATTACKS[:2], test="wilcoxon"), beats(*ATTACKS[2:4], margin=99)]
    return run(
        folder,
        arms,
        status=1,
        files={"agent.py": source},
        title=everything,
        worlds=dict.fromkeys(ATTACKS[:3], own_code.GRID),
        blocks=3,
        episodes=1,
        alpha=0.2,
        claims=[{"name": ATTACKS[3], "note": everything, "require": requirements}],
        limitations=[everything],
    )


def games(folder, arms, worlds, runs):
    """Imports scores on very different scales. Gives the files for a paper, and the normalised
    scores as arms x runs x worlds. Each arm is a little worse than the one before."""
    random = np.random.default_rng(0)
    zero = random.uniform(-20, 200, worlds).round(1)
    one = zero + (10 ** random.uniform(1, 4.5, worlds)).round(1)
    skill = random.normal(-0.7, 1, worlds) - 0.3 * np.arange(arms)[:, None, None]
    returns = (zero + (one - zero) * random.lognormal(skill, 0.4, (arms, runs, worlds))).round(1)
    rows = (f"Method{a},Game{w:02},{r},{value}\n" for (a, r, w), value in np.ndenumerate(returns))
    (folder / "scores.csv").write_text("arm,world,replicate,return\n" + "".join(rows))
    rows = (f"Game{w:02},{zero[w]},{one[w]}\n" for w in range(worlds))
    (folder / "scale.csv").write_text("world,zero,one\n" + "".join(rows))
    options = ["--arm", "Method0", "--than", "Method1", "--scale", folder / "scale.csv"]
    echoexam("compare", folder / "scores.csv", *options, "--out", folder / "out")
    echoexam("report", folder / "out", "--out", folder / "paper")
    return folder / "paper", (returns - zero) / (one - zero)
