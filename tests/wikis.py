"""A wiki on loopback: a real MediaWiki, or the replies that it gave."""

import json
import os
import shutil
import socket
import subprocess
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import unquote_plus
from urllib.request import urlopen
from xml.sax.saxutils import escape

MEDIAWIKI = Path("/usr/share/mediawiki")
RECORDED = Path(__file__).parent / "data" / "wiki-replies.json"


def filed(*categories):
    return "".join(f"[[Category:{name}]]" for name in categories)


SHARED = ("Plant anatomy", "Only here", "Unseen", "Botany stubs", "Old name", "Soft name")
PAGES = {
    # So many categories that the answer comes in parts.
    "Bark": filed(*(f"A{number}" for number in range(510)), "Plant anatomy"),
    "Xylem": filed(*SHARED),
    "Phloem": filed(*SHARED, "Cell biology"),
    "Bast": "#REDIRECT [[Phloem]]",
    "Cell": "{{#prop:disambiguation|}} [[Prison cell]] [[Cell (biology)]]" + filed("Prisons"),
    "Cell (biology)": "{{#prop:wikibase_item|Q7868}}" + filed("Cell biology"),
    "Prison cell": "{{#prop:wikibase_item|Q1}}" + filed("Prisons"),
    "Warder": filed("Prisons"),
    "Mouse": "{{#prop:wikibase_item|Q2}}" + filed("Rodents"),
    "Mouse (disambiguation)": "{{#prop:disambiguation|}} [[Mouse]] [[Computer mouse]]",
    "Computer mouse": "{{#prop:wikibase_item|Q7987}}",
    "Category:Plant anatomy": "x",
    "Category:Cell biology": "x",
    "Category:New name": "x",
    "Category:Old name": "#REDIRECT [[:Category:New name]]",
    "Category:Soft name": filed("Category redirects"),
    "Category:Unseen": "__HIDDENCAT__",
}
# Stands in for the extensions that set these properties in Wikipedia.
SETTINGS = """
$wgExtensionMessagesFiles['Prop'] = __DIR__ . '/magic.php';
$wgHooks['ParserFirstCallInit'][] = function ($parser) {
    $parser->setFunctionHook('prop', function ($parser, $name, $value) {
        $parser->getOutput()->setPageProperty($name, $value);
        return '';
    });
};
"""


@contextmanager
def mediawiki(folder):
    """Gives the address of its API."""
    environment = os.environ | {"MW_CONFIG_FILE": str(folder / "LocalSettings.php")}

    def maintain(script, *arguments):
        command = ["php", MEDIAWIKI / "maintenance" / script, *arguments]
        subprocess.run(command, env=environment, check=True, timeout=300)

    with socket.create_server(("127.0.0.1", 0)) as free:
        host = f"127.0.0.1:{free.getsockname()[1]}"
    places = [f"--dbpath={folder}", f"--confpath={folder}", f"--server=http://{host}"]
    password = f"--pass={os.urandom(12).hex()}"
    maintain("install.php", "--dbtype=sqlite", "--scriptpath=", *places, password, "Test", "Admin")
    (folder / "magic.php").write_text("<?php $magicWords['en'] = ['prop' => [0, 'prop']];")
    with (folder / "LocalSettings.php").open("a") as settings:
        settings.write(SETTINGS)
    pages = "".join(
        f"<page><title>{title}</title><revision><text>{escape(text)}</text></revision></page>"
        for title, text in PAGES.items()
    )
    (folder / "pages.xml").write_text(f"<mediawiki>{pages}</mediawiki>")
    maintain("importDump.php", folder / "pages.xml")
    maintain("refreshLinks.php")
    with subprocess.Popen(
        [shutil.which("php"), "-S", host, "-t", MEDIAWIKI], env=environment
    ) as php:
        try:
            time.sleep(1)
            yield f"http://{host}/api.php"
        finally:
            php.terminate()


class Replayer(HTTPServer):
    """Answers from the record. Given a real wiki it asks that, and keeps the replies.

    Attributes:
        faults: statuses, headers and bodies to answer with first.
    """

    def __init__(self, real=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.real, self.faults, self.requests = real, [], []
        self.replies = json.loads(RECORDED.read_text()) if RECORDED.exists() else {}
        self.api = f"http://127.0.0.1:{self.server_port}/api.php"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def answer(self, query):
        if self.faults:
            return self.faults.pop(0)
        if self.real:
            with urlopen(f"{self.real}?{query}") as reply:
                self.replies[unquote_plus(query)] = json.load(reply)
        return 200, {}, json.dumps(self.replies[unquote_plus(query)])


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        query = self.path.partition("?")[2]
        self.server.requests.append((unquote_plus(query), self.headers["User-Agent"]))
        status, headers, body = self.server.answer(query)
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass
