"""A real one-node Slurm, in network, mount and process namespaces of its own."""

import os
import pwd
import subprocess
import time
from pathlib import Path

from harness import TOOLS

PREFIX = TOOLS / "slurm/usr"

# An empty folder stands over the machine's cgroups, and Slurm is given no plug-in that uses them.
START = """
set -e
ip link set lo up
ip address add 192.0.2.1/32 dev lo  # getaddrinfo wants one address that is not a loopback's
mount -t tmpfs none /sys/fs/cgroup
hostname node
plain="setpriv --ambient-caps=-all --inh-caps=-all"
$plain munged -F -f --origin=127.0.0.1 --socket=munge.socket --key-file=munge.key \
    --pid-file=munge.pid --seed-file=munge.seed &
until [ -S munge.socket ]; do sleep 0.1; done
$plain slurmctld -D &
$plain slurmd -D -N node -d "$(command -v slurmstepd)" &
touch started
wait
"""

CONFIGURATION = """
ClusterName=test
SlurmctldHost=node(127.0.0.1)
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={home}/munge.socket,cred_expire=5
StateSaveLocation={home}/state
SlurmdSpoolDir={home}/spool
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
NodeName=node NodeAddr=127.0.0.1 CPUs=2
PartitionName=main Nodes=node Default=YES State=UP
"""


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.1)


class Cluster:
    def __init__(self, home):
        assert PREFIX.exists(), "run `make test-backends`"
        (home / "state").mkdir()
        (home / "munge.key").write_bytes(os.urandom(128))
        (home / "munge.key").chmod(0o600)
        user = pwd.getpwuid(os.getuid()).pw_name
        (home / "slurm.conf").write_text(CONFIGURATION.format(user=user, home=home))
        # Slurm loads a cgroup plug-in even if nothing uses it. This one does nothing until asked.
        (home / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
        self.environment = os.environ | {
            "SLURM_CONF": str(home / "slurm.conf"),
            "PATH": f"{PREFIX}/bin:{PREFIX}/sbin:{os.environ['PATH']}:/usr/sbin:/sbin",
        }
        as_user = ["--map-current-user", "--keep-caps"] if os.getuid() else []
        spaces = ["--net", "--uts", "--pid", "--mount-proc", "--kill-child"]
        with (home / "log").open("w") as log:
            self.process = subprocess.Popen(
                ["unshare", *as_user, *spaces, "sh", "-c", START],
                cwd=home,
                env=self.environment,
                stdout=log,
                stderr=log,
            )
        try:
            wait_until(lambda: (home / "started").exists() or self.process.poll() is not None)
            assert self.process.poll() is None
            wait_until(lambda: self.run("sinfo", "-h", "-o", "%T").stdout.strip() == "idle", 60)
        except AssertionError as error:
            self.close()
            raise AssertionError((home / "log").read_text()) from error

    def run(self, *command, cwd=None):
        """Runs a command on the cluster's login node."""
        as_user = ["--user", "--preserve-credentials"] if os.getuid() else []
        enter = ["nsenter", f"--target={self.process.pid}", *as_user, "--net", "--uts"]
        return subprocess.run(
            [*enter, *map(str, command)],
            cwd=cwd or Path.cwd(),
            env=self.environment,
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )

    def drain(self):
        wait_until(lambda: not self.run("squeue", "-h").stdout, 300)

    def close(self):
        self.process.kill()
        self.process.wait()
