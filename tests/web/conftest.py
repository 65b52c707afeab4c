import os
import re
import subprocess
import sys
from contextlib import ExitStack

import pytest

from parbleu.web.app import create_app


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("scratch")


@pytest.fixture(scope="module")
def client(scratch):
    return create_app(str(scratch)).test_client()


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    """Starts `parbleu serve` on a free port. The process gets its `address` and its `temporary`."""
    with ExitStack() as stack:

        def start(*words, **environment):
            temporary = tmp_path_factory.mktemp("temporary")
            server = subprocess.Popen(
                [sys.executable, "-m", "parbleu", "serve", "--port", "0", *words],
                env={**os.environ, "TMPDIR": str(temporary), **environment},
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
            )
            stack.enter_context(server)
            stack.callback(server.terminate)
            server.address = re.search(r"http\S+", server.stdout.readline())[0]
            server.temporary = temporary
            return server

        yield start
