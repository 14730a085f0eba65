import io
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from conftest import CAT, COFFEE, COMMAND, EXAMPLES, records, run, serving, write_rows
from pdfs import box, text, write_pdf
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from shards import data_set

from sightword import Library
from sightword.files import cache_folder

HOSTILE = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def indexed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("web").resolve()
    for photo in EXAMPLES.glob("*.jpg"):
        shutil.copy(photo, folder)
    Image.open(CAT).rotate(8).save(folder / f"{HOSTILE}.png")
    write_pdf(folder / "a.pdf", box(50, 50, 200, 100) + text(50, 170, "Figure 1. A red flag.", 8))
    row = {
        "id": "crab",
        "caption": f"Two crabs {HOSTILE} in mud",
        "context": ["Crabs are in the sea."],
    }
    with Library(folder / "library.sqlite") as library:
        library.index(folder, write_rows(folder / "rows.jsonl", [row]))
        yield library


@pytest.fixture(scope="module")
def client(indexed):
    with serving(indexed.path) as address, httpx.Client(base_url=address, timeout=120) as opened:
        yield opened


@pytest.fixture(autouse=True)
def as_indexed(indexed):
    yield
    while indexed.revert():
        pass


def first(client, query):
    return client.get("/api/search", params={"q": query}).json()[0]


def test_search_gives_the_commands_records_with_their_paths(client, indexed):
    response = client.get("/api/search?q=animal&limit=2&offset=1")
    printed = records(run("find", "animal", "--format", "jsonl", "--library", indexed.path).stdout)
    found = response.json()
    assert [record.pop("path") for record in found] == [
        r.get("image", r["id"]) for r in printed[1:3]
    ]
    assert all(record.pop("number") for record in found)
    assert (found, response.headers["X-Total-Count"]) == (printed[1:3], "3")
    assert client.get("/api/suggest?q=Co").json() == ["coffee"]
    assert "/api/corrections" in client.get("/api/openapi.json").json()["paths"]


def test_eight_clients_get_the_commands_records_and_nothing_is_stored(client, tmp_path):
    def tag(_):
        files = {"image": (COFFEE.name, COFFEE.read_bytes())}
        return client.post("/api/tag", files=files, data={"caption": caption, "top": 3}).json()

    def stored():
        return {path: path.stat().st_size for path in cache_folder("embeddings").iterdir()}

    caption = "A demitasse of ristretto"
    tag(0)
    before, caption = stored(), caption + " on " + " and ".join(f"a {w}ware tray" for w in "xyz")
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(tag, range(16)))
    assert stored() == before
    table = write_rows(tmp_path / "t.jsonl", [{"image": str(COFFEE), "caption": caption}])
    (printed,) = records(run("tag", table, "--top", 3).stdout)
    for result in results:
        assert result.keys() == printed.keys()
        assert [t["term"] for t in result["terms"]] == [t["term"] for t in printed["terms"]]
    bad = client.post("/api/tag", files={"image": ("a.jpg", b"no picture")})
    assert (bad.status_code, bad.json()["error"][:6]) == (422, "a.jpg:")


def test_other_sites_and_large_uploads_are_refused(client, indexed):
    change = {"pictures": [first(client, "coffee")["number"]], "action": "reject", "term": "cup"}
    for headers in ({"Host": "example.org"}, {"Origin": "http://localhost:1"}, {"Origin": "null"}):
        assert client.post("/api/corrections", json=change, headers=headers).status_code == 403
    assert client.get("/api/search", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403
    assert client.get("/", headers={"Host": "localhost:9000"}).status_code == 200
    assert indexed.find("cup")
    large = client.post("/api/tag", files={"image": ("a.jpg", bytes(100_000_001))})
    assert large.status_code == 413


@pytest.mark.parametrize(
    "path",
    [
        "/pictures/999",
        f"/pictures/{10**30}",
        "/api/pictures/cat.jpg/preview",
        "/?kind=x",
        "/?like=999",
        "/?q=" + "a" * 2000,
        "/docs",
    ],
)
def test_a_wrong_request_is_explained(client, path):
    assert client.get(path).status_code in (400, 404, 422)


def test_previews_are_cached_and_include_the_figures_of_a_pdf(client, indexed):
    def preview(query):
        content = client.get(f"/api/pictures/{first(client, query)['number']}/preview").content
        return Image.open(io.BytesIO(content))

    flag = client.get("/api/search?q=flag&min_score=0.1").json()[0]["number"]
    assert Image.open(io.BytesIO(client.get(f"/api/pictures/{flag}/preview").content)).width == 480
    size, coffee = preview("coffee").size, indexed.path.with_name("coffee.jpg")
    away = coffee.rename(coffee.with_suffix(".away"))
    assert preview("coffee").size == size
    away.rename(coffee)


def test_an_empty_library_says_how_to_fill_it_and_answers_during_index(photos, tmp_path):
    for number in range(100):
        shutil.copyfile(CAT, photos / f"{number}.jpg")
    with serving(tmp_path / "new") as address:
        assert "sightword index" in httpx.get(address).text
        assert (httpx.get(f"{address}/api/search?q=cat").json(), (tmp_path / "new").exists()) == (
            [],
            False,
        )
        counts = set()
        with subprocess.Popen([*COMMAND, "index", photos, "--library", tmp_path / "new"]) as index:
            while index.poll() is None:
                response = httpx.get(f"{address}/api/search?q=cat&limit=1").raise_for_status()
                counts.add(response.headers["X-Total-Count"])
    assert len(counts) > 2


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser, client):
    """Fails on a script's error, a dialog, or a request to another site."""
    base, faults = str(client.base_url), []
    opened = browser.new_page(base_url=base)
    opened.on("pageerror", lambda error: faults.append(error))
    opened.on("dialog", lambda dialog: faults.append(dialog))
    opened.on("request", lambda request: base in request.url or faults.append(request.url))
    yield opened
    opened.close()
    assert faults == []


def test_searching_and_correcting_a_selection(page, indexed):
    page.goto("/")
    page.keyboard.press("/")
    page.keyboard.type("ca")
    expect(page.locator("#suggestions option").first).to_have_text("cat")
    page.keyboard.type("t\n")
    expect(page.get_by_role("heading", level=1)).to_have_text("2 pictures")
    page.wait_for_load_state()
    for key in ("ArrowRight", "x", "ArrowRight", "x", "t"):
        page.keyboard.press(key)
    page.keyboard.type("Tibbles\n")
    expect(page.get_by_role("img", name="Tibbles")).to_have_count(2)
    assert len(indexed.find("tibbles")) == 2
    page.keyboard.press("u")
    expect(page.get_by_role("img", name="Tibbles")).to_have_count(0)


def test_correcting_a_picture_by_keyboard(page, client, indexed):
    number = first(client, "coffee")["number"]
    page.goto(f"/pictures/{number}")
    for key in ("y", "ArrowDown", "n", "r"):
        page.keyboard.press(key)
    expect(page.get_by_role("dialog")).to_contain_text("table")
    page.keyboard.type("bar top\n")
    expect(page.get_by_role("link", name="bar top")).to_be_visible()
    terms = [(term.term, term.visible) for term in indexed.tags(number).terms]
    assert (sorted(terms[:2]), terms[2][0]) == ([("bar top", 1), ("coffee", 1)], "saucer")


def test_a_figures_text_stays_text_and_is_marked(page, client, indexed):
    number = first(client, "crab")["number"]
    page.goto(f"/pictures/{number}")
    expect(page.locator(".text")).to_contain_text(HOSTILE)
    expect(page.locator(".text mark.visible").nth(1)).to_have_text("crabs")
    page.get_by_role("button", name="Not visible: crab", exact=True).click()
    page.get_by_role("button", name="Keyword: crab", exact=True).click()
    expect(page.locator(".text mark[title=keyword]")).to_contain_text(["crabs", "Crabs"])


def test_reviewing_takes_one_key_a_picture(page, client, indexed):
    queue = client.get("/api/review?term=cat").json()
    assert queue[0]["score"] <= queue[1]["score"]
    page.goto("/review?term=cat")
    expect(page.locator("#progress")).to_contain_text("2 left")
    for key in "yunyy":
        page.keyboard.press(key)
    expect(page.locator("#progress")).to_contain_text("Nothing")
    assert indexed.find("cat").numbers == [queue[1]["number"]]


def test_trying_a_picture_and_a_caption(page):
    page.goto("/try")
    page.get_by_label("Caption").fill("A tabby")
    page.set_input_files("input[type=file]", CAT)
    expect(page.locator("#result li").first).to_contain_text(
        re.compile("tabby.*pixels and caption", re.S), timeout=60_000
    )


@pytest.mark.parametrize("path", ["/", "/pictures/1", "/review", "/review?term=cat", "/try"])
def test_pages_fit_a_phone_and_their_controls_have_names(page, path):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(path, wait_until="networkidle")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    unnamed = r"- (button|link|textbox|combobox|checkbox|img|meter):?$"
    assert not re.search(unnamed, page.locator("body").aria_snapshot(), re.M)


def test_a_sample_of_a_shard_has_a_preview_and_uploads_follow_the_library(tmp_path, library):
    data_set(tmp_path / "in", shards=1, count=2)
    library.index(tmp_path / "in")
    man = {"image": ("a.jpg", (EXAMPLES / "tripod.jpg").read_bytes())}
    with serving(library.path) as address, httpx.Client(base_url=address, timeout=60) as client:
        assert client.get("/api/pictures/2/preview").headers["content-type"] == "image/jpeg"
        assert client.post("/api/tag", files=man).json()["terms"][0]["term"] == "man"
        library.index(people="neutral")
        assert client.post("/api/tag", files=man).json()["terms"][0]["term"] == "person"
