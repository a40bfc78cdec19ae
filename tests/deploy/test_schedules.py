import re
import shlex
import shutil
import subprocess

import pytest
import yaml

from jetbench.suite.config import read_suite
from tests.deploy.test_scripts import script
from tests.support.cli import CHECKOUT

DEPLOY = CHECKOUT / "deploy"
MANIFEST = {
    each["kind"]: each for each in yaml.safe_load_all((DEPLOY / "kubernetes.yaml").read_text())
}
POD = MANIFEST["DaemonSet"]["spec"]["template"]["spec"]
CONTAINER = POD["containers"][0]


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd")
def test_systemd_has_no_complaint_about_the_units():
    units = [str(DEPLOY / f"jetbench.{kind}") for kind in ("service", "timer")]
    done = subprocess.run(["systemd-analyze", "verify", *units], stderr=subprocess.PIPE)
    assert done.returncode == 0
    assert b"jetbench" not in done.stderr  # A misspelt key is only a warning.


def test_the_services_command_is_one_that_l4t_run_takes():
    line = re.search(r"^ExecStart=(.*)", (DEPLOY / "jetbench.service").read_text(), re.M).group(1)
    _, name, *arguments = shlex.split(line)
    assert script(name, "--dry-run", *arguments).stdout.endswith(" jetbench run nightly.yaml\n")


def test_the_pod_is_unprivileged_and_mounts_each_of_its_volumes():
    assert CONTAINER["securityContext"]["privileged"] is False
    mounted = sorted(mount["name"] for mount in CONTAINER["volumeMounts"])
    assert mounted == sorted(volume["name"] for volume in POD["volumes"])


def test_the_pods_config_is_valid(models, tmp_path):
    text = MANIFEST["ConfigMap"]["data"]["nightly.yaml"]
    text = text.replace("/models/saved_model", str(models / "cnn"))
    (tmp_path / "nightly.yaml").write_text(re.sub("/results|/textfile", str(tmp_path), text))
    config = read_suite(str(tmp_path / "nightly.yaml"))
    assert config.reports["prometheus"] == str(tmp_path / "jetbench.prom")


def test_the_pod_sleeps_until_the_hour_outlasts_a_failed_run_and_stops_when_told(tmp_path):
    date = shutil.which("date")
    stand_ins = {
        "date": f'[ "$1" = -u ] && exec {date} -u -d "2024-05-31 $3" +%s\n'
        f'{date} -u -d "2024-05-31 04:00" +%s',
        "sleep": 'echo "sleep $1"',
        "jetbench": 'echo "jetbench $*"\n[ -e ran ] && kill $PPID\n: >ran\nexit 1',
    }
    for name, body in stand_ins.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o755)
    environment = {"PATH": str(tmp_path), "RUN_AT_UTC": "03:00"}
    output = subprocess.check_output(
        CONTAINER["command"], cwd=str(tmp_path), env=environment, timeout=120
    )
    night = [f"sleep {23 * 3600}", "jetbench run /config/nightly.yaml"]
    assert output.decode().splitlines()[:5] == [*night, "jetbench exited with 1", *night]
