"""Credentials in a URL, as a web server or a signed link takes them, are used and never written down."""

import base64
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pyarrow as pa
import pyarrow.csv
import pytest

PASSWORD, SIGNATURE = "password-7c2e", "signature-0d4a"


@pytest.fixture
def server(posts):
    pytest.importorskip("aiohttp")
    sink = pa.BufferOutputStream()
    pyarrow.csv.write_csv(posts.select(["created_at", "text"]), sink)  # with no id, ids are made from the file's name
    content = sink.getvalue().to_pybytes() + b'"one","too","many"\n'

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            known = base64.b64encode(f"me:{PASSWORD}".encode()).decode() in self.headers.get("Authorization", "")
            if not (known and self.path == f"/posts.csv?sig={SIGNATURE}"):
                return self.send_error(403)
            first, _, last = self.headers.get("Range", "bytes=0-").removeprefix("bytes=").partition("-")
            body = content[int(first) : int(last or len(content)) + 1]
            self.send_response(206 if "Range" in self.headers else 200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(body)

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://me:{PASSWORD}@127.0.0.1:{http.server_port}"
        http.shutdown()


def test_a_url_s_credentials_reach_no_file_and_no_message(server, command, tmp_path):
    status, *said = command("annotate", f"{server}/posts.csv?sig={SIGNATURE}", "--out", tmp_path, "--rounds", 0)
    assert status == 0, said
    status, *refused = command("annotate", f"{server}/other.csv?sig={SIGNATURE}", "--out", tmp_path)
    assert status == 2 and "other.csv" in refused[1]
    files = [path.read_bytes().decode("latin-1") for path in tmp_path.rglob("*") if path.is_file()]
    everything = "".join([*said, *refused, *files])
    assert "posts.csv" in everything and PASSWORD not in everything and SIGNATURE not in everything
