"""`room pack` on worlds that Gazebo and its editors save."""

import json
import random
import re

import pytest
from gazebo_worlds import OFFICE
from harness import echoexam, refused
from scipy.spatial.transform import Rotation


def pack(folder, text, status=0):
    folder.mkdir(exist_ok=True)
    (folder / "in.world").write_text(text)
    words = ("room", "pack", folder / "in.world", "--spawn", "-6,-6", "--out", folder / "room")
    return json.loads(echoexam(*words, "--json", status=status).stdout)


def boxes(folder):
    text = (folder / "room/world.sdf").read_text()
    found = re.findall(r'<model name="(.*?)">.*?<pose>(.*?) 0 0 0<.*?<size>(.*?)<', text, re.S)
    return {name: [float(n) for n in f"{at} {size}".split()] for name, at, size in found}


def test_a_saved_world_packs_and_all_that_was_dropped_or_rounded_is_listed(tmp_path):
    facts = pack(tmp_path, OFFICE)
    assert boxes(tmp_path) == {
        "ground_plane": [0, 0, -0.05, 16, 16, 0.1],
        "office::Wall_1": [0, 0, 0.75, 0.15, 3, 1.5],
        "office::Wall_2": [1.5, 2, 0.75, 2, 0.15, 1.5],
        "charger": [3, 0, 0.1, 0.6, 0.6, 0.2],
    }
    assert facts["dropped"] == {
        "<physics>": [5],
        "<plugin>": [6],
        "<light>": [7],
        "<visual>": [15, 20],
    }
    assert facts["changed"]["a turn, rounded to quarter turns"] == [14, 19]
    assert facts["changed"]["a box, rounded to even millimetres"] == [14]
    assert facts["changed"]["a model that could move, to a static one"] == [25]
    assert (facts["roles"]["ground_plane"], facts["roles"]["charger"]) == (
        "floor",
        "charging_station",
    )
    echoexam("validate", tmp_path / "room")


def test_what_a_collision_says_of_its_contacts_is_listed_too(tmp_path):
    surface = "<surface><contact><collide_bitmask>0</collide_bitmask></contact></surface>"
    text = OFFICE.replace("0.2</size></box></geometry>", f"0.2</size></box></geometry>{surface}")
    assert pack(tmp_path, text)["dropped"]["<surface>"] == [26]


@pytest.mark.parametrize(("model", "wanted"), [("ground_plane", "floor"), ("charger", "station")])
def test_walls_alone_are_told_what_to_add(tmp_path, model, wanted):
    """The building editor saves neither a floor nor a station."""
    text = OFFICE.replace(model, "slab")
    if wanted == "floor":
        text = re.sub("<plane>.*</plane>", "<box><size>16 16 0.002</size></box>", text)
    assert f'add a box called "{wanted}"' in pack(tmp_path, text, status=2)["error"]["message"]
    pack(tmp_path, text.replace("slab", wanted))


def test_all_that_cannot_be_taken_is_named_at_once(tmp_path):
    text = OFFICE.replace("0 0 -1.57", "0 0 -1.5").replace("<light", "<include/><light")
    text = text.replace("<box><size>0.6 0.6 0.2</size></box>", "<mesh><uri>a.dae</uri></mesh>")
    error = pack(tmp_path, text, status=2)["error"]
    assert error["message"].splitlines()[1:] == [
        "  <include> (line 7)",
        "  a slanted box; turn it by quarter turns (line 19)",
        "  <mesh> (line 26)",
    ]
    assert not (tmp_path / "room").exists()


@pytest.mark.parametrize(
    ("pose", "more"),
    [
        ("<pose relative_to='office::Wall_2'>-0.5 1 0.1 0 0 0</pose>", ""),
        (
            "<pose relative_to='f'/>",
            "<frame name='f' attached_to='office'><pose>3 -0.5 0.1 0 0 0</pose></frame>",
        ),
        ("<pose degrees='true'>1 3 0.1 0 0 -90</pose>", ""),
        ("<pose rotation_format='quat_xyzw'>1 3 0.1 0 0 0.707 0.707</pose>", ""),
        ("", "<state><model name='charger'><pose>1 3 0.1 0 0 0</pose></model></state>"),
    ],
)
def test_each_way_to_give_a_pose(tmp_path, pose, more):
    pack(
        tmp_path,
        OFFICE.replace("<pose>3 0 0.1 0 0 0</pose>", pose).replace("</world>", more + "</world>"),
    )
    assert boxes(tmp_path)["charger"] == [1, 3, 0.1, 0.6, 0.6, 0.2]


def test_nested_quarter_turns_agree_with_scipy(tmp_path):
    draw = random.Random(0)
    models, due = "", {}
    for i in range(40):
        turn, centre, inner = Rotation.identity(), [0, 0, 0], ""
        for depth in range(3):
            at = [draw.randrange(-200, 200) / 1000 + (2 if not depth else 0) for _ in "xyz"]
            angles = [90 * draw.randrange(-3, 4) for _ in "rpy"]
            centre += turn.apply(at)
            turn *= Rotation.from_euler("xyz", angles, degrees=True)
            rounded = [round(angle * 3.14159265 / 180, draw.choice([2, 4, 6])) for angle in angles]
            inner += f"<model name='m{i}'><pose>{' '.join(map(str, at + rounded))}</pose>"
        shape = "<geometry><box><size>0.1 0.2 0.4</size></box></geometry>"
        models += (
            f"{inner}<link name='l'><collision name='c'>{shape}</collision></link>{'</model>' * 3}"
        )
        due[f"m{i}"] = [*centre, *abs(turn.apply([0.1, 0.2, 0.4]))]
    pack(tmp_path, OFFICE.replace("</world>", models + "</world>").replace("3 0 0.1", "6 -6 0.1"))
    for name, box in due.items():
        assert boxes(tmp_path)[name] == pytest.approx(box, abs=1e-9)


def test_a_folder_s_own_world_is_never_overwritten(tmp_path):
    (tmp_path / "world.sdf").write_text(OFFICE)
    assert "--out" in refused("usage", "room", "pack", tmp_path, "--spawn", "-3,0")
    assert (tmp_path / "world.sdf").read_text() == OFFICE
