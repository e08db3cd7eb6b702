"""An auditor that follows formats.md, seal-formats.md and statistics.md in docs/reference, and
shares no code with echoexam. `check_evidence` takes any played protocol with no replicates. `audit`
also judges it, if it has no study or failures and its claims are Wilcoxon tests, or betting tests
of success, by block over all worlds."""

import csv
import hashlib
import hmac
import itertools
import json
import math
import struct
from dataclasses import dataclass

import zstandard
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from ledgers import bodies

TRACE_HEAD = struct.Struct("<8sIII")
RECORD_HEAD = struct.Struct("<IQQIIBBB32s")
OWN_METRICS = {
    "drop": ["fall_mm", "first_contact_ms", "contact_steps", "rest_error_mm", "trajectory_id"],
    "DreamBody-v0": ["resolved", "wrong", "terminal"],
    "diagnoser": ["hypotheses", "invalid"],
}


def sha256(data):
    return hashlib.sha256(data).digest()


def labelled(label, *parts):
    return sha256(b"".join([b"echoexam/v1/", label.encode(), b"\0", *parts]))


def canonical(value):
    return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode()


def unpack(path):
    return zstandard.ZstdDecompressor().decompressobj().decompress(path.read_bytes())


def records(path):
    """The whole records of a trace, which may be cut off."""
    plain, at, parts = unpack(path), TRACE_HEAD.size, []
    while at + 4 + (size := int.from_bytes(plain[at : at + 4], "little")) <= len(plain):
        parts.append(plain[at + 4 : at + 4 + size])
        at += 4 + size
    return parts[:-1:2]


@dataclass
class Episode:
    number: int
    seed: int
    observations: bytes
    actions: list
    rewards: tuple
    metrics: dict
    own_values: list


def episode_of(record):
    number, seed, _, turns, width, _, failure, count, seen = RECORD_HEAD.unpack_from(record)
    at = RECORD_HEAD.size + failure
    steps, success, *own = struct.unpack_from(f"<{count}d", record, at)
    at += 8 * count
    actions = [record[at + turn * width :][:width] for turn in range(turns)]
    rewards = struct.unpack(f"<{turns}d", record[at + turns * width :])
    total = list(itertools.accumulate(rewards, initial=0))[-1]
    metrics = {"steps": steps, "return": total, "success": success}
    return Episode(number, seed, seen, actions, rewards, metrics, own)


def check_files(folder):
    lines = (folder / "SHA256SUMS").read_bytes().splitlines(keepends=True)
    listed = {line[66:-1].decode(): line[:64].decode() for line in lines}
    paths = [path for path in folder.rglob("*") if path.is_file() and path.name != "SHA256SUMS"]
    assert listed == {str(p.relative_to(folder)): sha256(p.read_bytes()).hex() for p in paths}
    if "signature.json" in listed:
        signature = json.loads((folder / "signature.json").read_text())
        message = b"echoexam/v1/sign\0" + labelled("result", *lines[:-1])
        key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(signature["public_key"]))
        key.verify(bytes.fromhex(signature["signature"]), message)
    return {name: bytes.fromhex(digest) for name, digest in listed.items()}


def world_seed(protocol, seal, block, number):
    if seal:
        message = (
            b"echoexam/v1/seed\0" + struct.pack(">II", block, number) + seal["mix_in"].encode()
        )
        return int.from_bytes(
            hmac.digest(bytes.fromhex(seal["secret"]), message, "sha256")[:8], "big"
        )
    seeds = protocol.get("seeds", {})
    return seeds.get("first", 0) + block * seeds.get("block_stride", protocol["episodes"]) + number


def read_cells(folder, protocol, seal, seed_bits, blocks):
    """The episodes by (world, arm, block), and the digest of their records."""
    names = itertools.product(protocol["worlds"], protocol["arms"], range(protocol["blocks"]))
    cells, sized = {}, []
    for number, cell in enumerate(names):
        path = folder / f"traces/{number:06}.zst"
        if cell[2] >= blocks:
            assert not path.exists()
            continue
        assert TRACE_HEAD.unpack_from(unpack(path))[:3] == (b"EETRACE\0", 1, number)
        sized += [struct.pack("<I", len(record)) + record for record in records(path)]
        cells[cell] = [episode_of(record) for record in records(path)]
        modulus = 2 ** seed_bits.get(cell[0], 64)
        due = [
            (i, world_seed(protocol, seal, cell[2], i) % modulus)
            for i in range(protocol["episodes"])
        ]
        assert [(episode.number, episode.seed) for episode in cells[cell]] == due
    return cells, labelled("episodes", *sized)


def digest_content(receipts):
    content, digests, calls, side_by_side = bytes(32), [], {}, False
    for body in receipts:
        body.pop("host", None)
        number, digest = body.pop("id", None), sha256(canonical(body))
        if body["kind"] == "call":
            calls[number] = digest
        elif body["kind"] == "reply":
            side_by_side |= number is not None
            content = sha256(sha256(content + calls[number]) + digest)
            del body["reply"]["tokens_left"]
            digests.append(sha256(calls[number] + sha256(canonical(body["reply"]))))
        elif body["kind"] != "withdrawal":
            content = sha256(content + digest)
            digests.append(digest)
    return sha256(b"".join(sorted(digests))) if side_by_side else content


def digest_ledgers(folder):
    parts = []
    for path in sorted(folder.glob("receipts/*")):
        name = f"receipts/{path.name}".encode()
        head = labelled("receipts", name)
        for line in path.read_bytes().splitlines():
            head = labelled("receipt", head, line[161:-1])
            assert json.loads(line)["hash"] == head.hex()
        parts += [name, b"\0", digest_content(bodies(path))]
    return labelled("ledgers", *parts) if parts else b""


def sim3_parts(folder, cells):
    trials = json.loads((folder / "study/trials.json").read_text())
    yield sha256(canonical(trials["observed"]))
    for cell, episodes in enumerate(cells.values()):
        for episode in episodes:
            notes = json.loads((folder / f"study/notes/{cell}-{episode.number}.json").read_text())
            rows = (struct.pack("<5q", *row) for row in notes["world"].pop("trajectory"))
            yield sha256(b"".join([b"SIM3/v1/trajectory\0", *rows]))
            del notes["lock_sha256"]
            for side in ("world", "agent"):
                notes[side].pop("host", None)
            yield sha256(canonical(notes))


def dream_parts(folder, cycles):
    names = [
        f"{kind}-{n}" for n in range(cycles + 1) for kind in ("selection", "version", "archive")
    ]
    last = None
    for name in names[1:]:
        stored = (folder / f"study/{name}.json").read_bytes()
        assert json.loads(stored)["previous_sha256"] == last
        last = sha256(stored).hex()
    yield bytes.fromhex(last)


def digest_study(folder, protocol, cells):
    parts = {
        None: [],
        "sim3": sim3_parts(folder, cells),
        "dream": dream_parts(folder, protocol["blocks"]),
    }
    return labelled("study", *parts[protocol.get("study", {}).get("name")])


def check_own_metrics(folder, protocol, cells):
    """The values of a study's records, by their documented order, are the CSV's columns."""
    with (folder / "episodes.csv").open(newline="", encoding="utf-8") as file:
        rows = csv.DictReader(file)
        for (world, arm, _), episodes in cells.items():
            kinds = protocol["worlds"][world].get("id", "drop"), protocol["arms"][arm]["agent"]
            names = [name for kind in kinds for name in OWN_METRICS.get(kind, [])]
            for episode, row in zip(episodes, rows, strict=False):
                stored = [float(row[name] or "nan") for name in names]
                assert repr(stored) == repr(episode.own_values)


def wilcoxon(differences):
    differences = [one for one in differences if one]
    sizes = sorted(map(abs, differences))
    ranks = [sizes.index(abs(one)) + (sizes.count(abs(one)) + 1) / 2 for one in differences]
    observed = sum(rank for rank, one in zip(ranks, differences, strict=True) if one > 0)
    patterns = itertools.product((0, 1), repeat=len(ranks))
    return sum(sum(itertools.compress(ranks, signs)) >= observed for signs in patterns) / 2 ** len(
        ranks
    )


def betting(differences):
    gains = [(one + 1) / (1 + 2**-23) - 1 for one in differences]
    stakes = (
        0.95,
        0.75,
        0.5,
        0.35,
        0.25,
        0.18,
        0.12,
        0.08,
        0.04,
        0.02,
        0.01,
        0.005,
        0.0025,
        0.00125,
    )
    wealth, most = [share / 128 for share in [14] * 8 + [6, 4, 2, 2, 1, 1]], 1
    for gain in gains:
        wealth = [own * (1 + stake * gain) for own, stake in zip(wealth, stakes, strict=True)]
        most = max(most, sum(wealth))
    return 1 / most


def p_value(test, protocol, cells, blocks):
    def total(arm, block):
        pooled = (episode for world in protocol["worlds"] for episode in cells[world, arm, block])
        return sum(episode.metrics[test["metric"]] for episode in pooled)

    sign = {"greater": 1, "less": -1}[test["is"]]
    leads = [sign * (total(test["arm"], b) - total(test["than"], b)) for b in range(blocks)]
    if test["test"] == "wilcoxon":
        return wilcoxon(leads)
    return betting(lead / len(protocol["worlds"]) / protocol["episodes"] for lead in leads)


def judge(protocol, cells, blocks):
    """The verdict after so many blocks, and each claim's p-values."""
    alpha, holds, claims = protocol.get("alpha", 0.01), [], []
    for claim in protocol.get("claims", []):
        values = [p_value(test, protocol, cells, blocks) for test in claim["require"]]
        holds.append(all(p <= alpha / (len(values) - i) for i, p in enumerate(sorted(values))))
        claims.append(values)
    return "none" if not holds else "green" if all(holds) else "red", claims


def blocks_played(protocol, report):
    return report["stop"]["blocks"] if protocol.get("stop_early") else protocol["blocks"]


def check_table(folder, cells):
    with (folder / "episodes.csv").open(newline="", encoding="utf-8") as file:
        stored = [
            (*row[:2], *map(int, row[2:5]), *map(float, row[5:8]))
            for row in list(csv.reader(file))[1:]
        ]
    assert stored == [
        (*cell, episode.number, episode.seed, *episode.metrics.values())
        for cell, episodes in cells.items()
        for episode in episodes
    ]


def check_evidence(folder):
    """Rebuilds the grade and evidence_sha256. Gives the protocol, the cells and the report."""
    digests = check_files(folder)
    protocol, lock, seal, report = (
        json.loads((folder / name).read_text()) if name in digests else None
        for name in ("protocol.json", "lock.json", "seal.json", "report.json")
    )
    assert lock["protocol"]["sha256"] == digests["protocol.json"].hex()
    for name, entry in lock["files"].items():
        assert not entry["stored"] or digests[f"inputs/files/{name}"].hex() == entry["sha256"]
    grade = "locked" if lock["origin"] == "preflight" else "exploratory"
    if seal:
        secret = bytes.fromhex(seal["secret"])
        made = labelled("commit", digests["protocol.json"], digests["lock.json"], secret)
        assert seal["commitment"] == made.hex()
        grade = "rehearsal" if secret == b"\1" * 32 else "sealed"
    blocks = blocks_played(protocol, report)
    cells, played = read_cells(folder, protocol, seal, lock.get("seed_bits", {}), blocks)
    check_table(folder, cells)
    if "study" in protocol:
        check_own_metrics(folder, protocol, cells)
    parts = (digests["protocol.json"], sha256(canonical(lock["files"])), played)
    parts += (digest_study(folder, protocol, cells), digest_ledgers(folder))
    assert report["evidence_sha256"] == labelled("evidence", *parts).hex()
    assert report["grade"] == grade
    return protocol, cells, report


def audit(folder):
    """Raises if the folder does not hold. Gives the episodes by (world, arm, block)."""
    protocol, cells, report = check_evidence(folder)
    blocks = blocks_played(protocol, report)
    verdict, claims = judge(protocol, cells, blocks)
    assert report["verdict"] == verdict
    for values, claim in zip(claims, report["claims"], strict=True):
        for p, test in zip(values, claim["requirements"], strict=True):
            assert math.isclose(p, test["p_value"], rel_tol=1e-9 * (test["test"] == "betting"))
    if protocol.get("stop_early"):
        assert verdict == "green" or blocks == protocol["blocks"]
        assert all(judge(protocol, cells, fewer)[0] == "red" for fewer in range(1, blocks))
    return cells
