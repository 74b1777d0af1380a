import json
import os
import signal
import socket
import subprocess
import sys
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pytest

import burstlm

pytest.importorskip("fastapi")


@pytest.fixture
def start(tmp_path):
    burstlm.train(["I want to go home."], order=2, static=True).save(tmp_path / "model.blm")
    started = []

    def run(*options):
        command = [sys.executable, "-m", "burstlm", "serve", "-m", tmp_path / "model.blm", *options]
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        started.append(
            subprocess.Popen(command, text=True, env=os.environ | {"BURSTLM_TOKEN": ""}, **pipes)
        )
        return started[-1]

    yield run
    for process in started:
        process.kill()
        process.wait()


def test_a_child_process_answers_each_line_at_once(start, tmp_path):
    process = start("--stdio")
    for request in {"request": "learn", "text": "zorblat"}, {"request": "suggest", "text": "z"}:
        print(json.dumps(request), file=process.stdin, flush=True)
        answer = json.loads(process.stdout.readline())
    assert answer["suggestions"][0]["word"] == "zorblat"
    assert (process.communicate()[0], process.returncode) == ("", 0)


@pytest.mark.skipif(os.name == "nt", reason="Ctrl-C cannot be sent to one process")
def test_a_profile_is_served_on_loopback_behind_a_token(start, tmp_path):
    process = start("--port", "0", "--profile", tmp_path / "me.db")
    address, token = process.stdout.readline().strip().split("#token=")
    assert address.startswith("http://127.0.0.1:")
    send = build_opener(ProxyHandler({})).open
    request = Request(f"{address}learn", b'{"text": "zorblat"}')
    with pytest.raises(HTTPError, match="401"):
        send(request)
    request.add_header("Authorization", f"Bearer {token}")
    assert json.load(send(request)) == {"words_learned": 1}
    process.send_signal(signal.SIGINT)
    out, err = process.communicate()
    assert (out, process.returncode) == ("", 0) and "Traceback" not in err and "zorblat" not in err
    with burstlm.Profile(tmp_path / "me.db") as profile:
        assert profile.words() == [("zorblat", 1)]


def test_a_port_in_use_is_reported(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        outcome = cli("serve", "--port", taken.getsockname()[1])
    assert outcome.status == 1 and "Choose another --port" in outcome.err
