import http.client
import json
import threading
from contextlib import ExitStack

import pytest

import burstlm

try:
    from burstlm.server import listening
    from burstlm.server.guard import Access
    from burstlm.server.typists import Typists
except ModuleNotFoundError:
    collect_ignore_glob = ["test_*"]

PROSE = """I want to go home. I want to go home now. I want some water. What do you want?
Thank you very much. Thank you very much. Come with me. The cat is good. The cat is at home.
I don't know. We may go to London on Monday. Il fait beau cet été.
"""


@pytest.fixture(scope="session")
def language():
    return burstlm.Language(burstlm.train([PROSE], order=3, static=True))


class Served:
    """A real server on a free loopback port, and a client of it."""

    def __init__(self, typists, access):
        listener = listening.listen("127.0.0.1", 0)
        self.port, self.page = listener.getsockname()[1], listening.page_address(listener, access)
        self._server = listening.http_server(typists, access)
        self._thread = threading.Thread(target=self._server.run, args=([listener],))
        self._thread.start()

    def stop(self):
        self._server.should_exit = True
        self._thread.join()

    def send(self, path, body=None, method="POST", **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=300)
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request(method, path, body, headers)
        response = connection.getresponse()
        response.body = response.read()
        connection.close()
        return response

    def ask(self, name, status=200, **fields):
        response = self.send(f"/{name}", json.dumps(fields))
        assert response.status == status, response.body
        return json.loads(response.body)

    def words(self, text, **fields):
        return [each["word"] for each in self.ask("suggest", text=text, **fields)["suggestions"]]


@pytest.fixture
def serve(language):
    with ExitStack() as stack:

        def start(language=language, profile=None, most=64, **access):
            served = Served(Typists(language, profile, most=most), Access(**access))
            stack.callback(served.stop)
            return served

        yield start


@pytest.fixture
def server(serve):
    return serve()
