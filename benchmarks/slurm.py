"""Build once locally and once through a real one-node Slurm, and compare the bytes.

Needs root, Debian's slurmctld, slurmd, slurm-client and iproute2, and the `slurm` extra. The
daemons take no password, so they run in a network namespace that holds only its own loopback.
"""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from builds import ROOT, built, command, differences, new_project

# The C library resolves no name, not even localhost, until there is a second address.
SET_UP = 'ip link set lo up && ip address add 127.0.0.2/8 dev lo && hostname localhost && exec "$@"'
OFFLINE = ["unshare", "--net", "--uts", "sh", "-c", SET_UP, "sh"]
SLURM_CONF = """\
ClusterName=bench
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/pgid
TaskPlugin=task/none
MpiDefault=none
SlurmdParameters=config_overrides
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
StateSaveLocation={home}
SlurmdSpoolDir={home}/spool
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
SlurmctldLogFile={home}/slurmctld.log
SlurmdLogFile={home}/slurmd.log
NodeName=localhost NodeAddr=127.0.0.1 CPUs={cpus} RealMemory=16000
PartitionName=main Nodes=localhost Default=YES State=UP
"""


@contextmanager
def one_node_slurm(home: Path) -> Iterator[None]:
    home.mkdir()
    (home / "slurm.conf").write_text(SLURM_CONF.format(home=home, cpus=os.cpu_count()))
    (home / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
    os.environ["SLURM_CONF"] = str(home / "slurm.conf")
    # The plugin hides SLURM_CONF from the srun inside each job.
    srun = f'#!/bin/sh\nSLURM_CONF={home}/slurm.conf exec {shutil.which("srun")} "$@"\n'
    (home / "srun").write_text(srun)
    (home / "srun").chmod(0o755)
    os.environ["PATH"] = f"{home}:{os.environ['PATH']}"
    daemons = [
        subprocess.Popen([name, "-D"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        for name in ("slurmctld", "slurmd")
    ]
    try:
        subprocess.run(["srun", "true"], check=True, timeout=60)
        yield
    finally:
        for daemon in daemons:
            daemon.terminate()
            daemon.wait()


def build_on_slurm(folder: Path) -> None:
    if [name for _, name in socket.if_nameindex() if name.startswith(("en", "eth", "wl"))]:
        sys.exit("Run this without arguments, so that it can cut itself off from the network.")
    with one_node_slurm(folder.with_name("slurm")):
        began = time.monotonic()
        build = command("--profile", ROOT / "profiles/slurm")
        subprocess.run(build, cwd=folder, check=True, timeout=600)
        jobs = subprocess.check_output(["squeue", "--noheader", "--states=all"]).count(b"\n") - 1
        print(f"{jobs} Slurm jobs in {time.monotonic() - began:.0f} s.")


def main() -> None:
    with TemporaryDirectory() as scratch:
        local, cluster = new_project(Path(scratch, "local")), new_project(Path(scratch, "cluster"))
        subprocess.run(command(), cwd=local, check=True)
        subprocess.run([*OFFLINE, sys.executable, __file__, cluster], check=True)
        files, unlike = built(local), differences(built(local), built(cluster))
    print(f"{len(unlike)} of {len(files)} files differ.")
    sys.exit("\n".join(unlike) or 0)


if __name__ == "__main__":
    build_on_slurm(Path(sys.argv[1])) if sys.argv[1:] else main()
