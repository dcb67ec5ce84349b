import json
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from kmapp.distributed import scheduler
from kmapp.errors import InputError


def test_the_console_script_runs_a_local_cluster_on_loopback_only(shop_file, tmp_path):
    options = ["--scheduler", "local", "--k", "3", "--json", "--out", tmp_path / "out.csv"]
    command = [Path(sys.executable).with_name("kmapp"), "cluster", shop_file, *options]
    process, hosts = psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE), set()
    while process.poll() is None:
        with suppress(psutil.Error):
            for one in [process, *process.children(recursive=True)]:
                hosts |= {found.laddr.ip for found in one.net_connections()}
        time.sleep(0.2)
    printed, errors = process.communicate()
    assert (process.returncode, errors) == (0, b"")
    assert json.loads(printed)["rows_clustered"] == 3000
    assert hosts == {"127.0.0.1"}


def test_a_scheduler_that_does_not_answer(monkeypatch):
    monkeypatch.setattr(scheduler, "PATIENCE", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(InputError, match="No Dask scheduler answers"), scheduler.connected(address):
            pass


def test_a_bad_address_and_a_missing_extra_are_explained(monkeypatch):
    with pytest.raises(InputError, match="is not a scheduler"), scheduler.connected("lokal"):
        pass
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"pip install distributed"), scheduler.connected("local"):
        pass
