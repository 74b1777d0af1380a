import json
import logging

import pytest

import burstlm
from burstlm.server.answering import MOST_BYTES, Refusal
from burstlm.server.guard import Access
from burstlm.server.listening import access_for

TOKEN = "t" * 20


@pytest.mark.parametrize(("path", "method"), [("/info", "POST"), ("/", "GET"), ("/docs", "GET")])
def test_a_foreign_host_or_origin_is_refused(server, path, method):
    def status(**headers):
        return server.send(path, method=method, **headers).status

    for own in f"localhost:{server.port}", f"127.0.0.1:{server.port}", "[::1]:80", "LOCALHOST":
        assert status(Host=own) == status(Host=own, Origin=f"http://{own}") == 200
    for name in "site.test", "localhost.site.test", "localhost:80@site.test", "127.0.0.1.test", "":
        assert status(Host=name) == status(Host=name, Origin=f"http://{name}") == 403
    for origin in "http://site.test", "null", "", f"http://127.0.0.1:{server.port + 1}":
        assert status(Origin=origin) == 403


def test_the_address_that_was_reached_is_not_foreign():
    scope = {"headers": [(b"host", b"192.0.2.7:8642")], "server": ("192.0.2.7", 8642)}
    Access().check(scope)
    with pytest.raises(Refusal):
        Access().check(scope | {"server": ("192.0.2.8", 8642)})


def test_named_hosts_and_origins_are_let_in(serve):
    server = serve(**vars(access_for(False, ["Tablet.test"], ["https://App.test/"])))
    assert server.send("/info", Host="tablet.test:80").status == 200
    asking = {
        "Access_Control_Request_Method": "POST",
        "Access_Control_Request_Headers": "authorization,content-type",
    }
    for method, headers in ("OPTIONS", asking), ("POST", {}):
        response = server.send("/info", method=method, Origin="https://app.test", **headers)
        assert response.status == 200
        assert response.getheader("access-control-allow-origin") == "https://app.test"
        assert server.send("/info", method=method, Origin="http://app.test").status == 403


def test_a_token_guards_every_request(serve):
    server = serve(token=TOKEN)
    for wrong in "", TOKEN, f"Basic {TOKEN}", f"Bearer {TOKEN}x", "Bearer é":
        assert server.send("/words", Authorization=wrong).status == 401
    assert server.send("/info", Authorization=f"Bearer {TOKEN}").status == 200
    assert TOKEN.encode() not in server.send("/", method="GET").body


def test_tokens_are_random_or_given_and_never_weak(monkeypatch):
    monkeypatch.delenv("BURSTLM_TOKEN", raising=False)
    assert access_for(False, [], []).token is None
    assert access_for(True, [], []).token != access_for(True, [], []).token
    monkeypatch.setenv("BURSTLM_TOKEN", TOKEN)
    assert access_for(False, [], []).token == TOKEN
    for hosts, origins in (["*"], []), (["a.test:80"], []), ([], ["*"]), ([], ["app.test"]):
        with pytest.raises(burstlm.BurstlmError, match="Write it like"):
            access_for(False, hosts, origins)
    monkeypatch.setenv("BURSTLM_TOKEN", "secret")
    with pytest.raises(burstlm.BurstlmError, match="16 or more"):
        access_for(True, [], [])


def test_sizes_are_limited_whether_declared_or_not(server):
    assert server.send("/suggest", Content_Length=str(MOST_BYTES + 1)).status == 413
    assert server.send("/suggest", iter([b" " * MOST_BYTES, b" "])).status == 413
    assert server.words("I want to go home. " * 20_000 + "I w")[0] == "want"
    assert "100000" in server.ask("score", 422, text="a" * 100_001)["error"]


def test_a_wrong_address_says_what_is_right(server):
    assert "suggest" in server.ask("sugest", 404)["error"]
    response = server.send("/suggest", method="GET")
    assert (response.status, response.getheader("allow")) == (405, "POST")
    assert server.send("/../app.py", method="GET").status == 404


def test_typed_text_is_in_no_log_and_no_error(server, caplog, capfd, monkeypatch):
    def fail(predictor, text):
        raise KeyError(text)

    monkeypatch.setattr(burstlm.Predictor, "next_characters", fail)
    caplog.set_level(logging.DEBUG)
    server.words("my plumbago")
    refusals = [
        server.ask("characters", 500, text="my plumbago"),
        server.ask("suggest", 422, text=["my plumbago"]),
        server.ask("forget", 422, client="a" * 16, word="my plumbago"),
        json.loads(server.send("/suggest?text=plumbago", "my plumbago").body),
    ]
    assert "KeyError" in caplog.text
    assert "plumbago" not in f"{refusals} {caplog.text} {capfd.readouterr()}"
