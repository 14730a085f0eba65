"""Times tagging through the API beside the command: python benchmarks/serve.py

The clients run on the same cores. `library.py` times the pages.
"""

import re
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from urllib.request import Request, urlopen

from speed import COMMAND, SETS, make_photos, process

CLIENTS = 8
PART = b'--x1y2z3\r\nContent-Disposition: form-data; name="image"; filename="a.jpg"\r\n\r\n'


@contextmanager
def serving(library):
    command = [COMMAND, "serve", "--port", "0", "--library", library]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://[\d.:]+", server.stderr.readline())[0]
        finally:
            server.terminate()


def main():
    def post(path):
        """Raises if the request fails."""
        body = PART + path.read_bytes() + b"\r\n--x1y2z3--\r\n"
        form = {"Content-Type": "multipart/form-data; boundary=x1y2z3"}
        return urlopen(Request(f"{address}/api/tag", body, form)).read()

    with tempfile.TemporaryDirectory() as scratch:
        for name, size, count, grain in SETS:
            folder = Path(scratch) / name
            make_photos(folder, size, count, grain)
            command = count / process("tag", folder)[0]
            with serving(Path(scratch) / "none") as address, ThreadPoolExecutor(CLIENTS) as pool:
                start = time.perf_counter()  # before the first request, which loads the model
                rate = len(list(pool.map(post, folder.iterdir()))) / (time.perf_counter() - start)
            print(f"{name}: command {command:.1f}/s, API {rate:.1f}/s, {rate / command:.0%}")


if __name__ == "__main__":
    main()
