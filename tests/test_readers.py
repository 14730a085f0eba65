import csv
import gzip
import io
import json
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sightword import UsageError, read


def table(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read(folder / name))


def test_a_walk_is_sorted_and_counts_what_it_skips(tmp_path):
    names = "b.JPG a.png z/c.nef notes.txt t.csv ._b.JPG .git/x.jpg @eaDir/b.jpg Thumbnails/b.jpg"
    for name in names.split():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    skipped = Counter()
    found = [picture.id for picture in read(tmp_path, skipped=skipped)]
    assert found == [f"{tmp_path}/{name}" for name in ("a.png", "b.JPG", "z/c.nef")]
    assert skipped == {".txt": 1, ".csv": 1, "thumbnail folder": 2}


def test_links_are_followed_and_loops_are_not(tmp_path):
    for name in ("photos/sub/a.jpg", "elsewhere/b.jpg", "beside.jpg"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    links = {"photos/sub/loop": "photos", "photos/up": ".", "photos/out": "elsewhere"}
    links |= {"elsewhere/back": "photos", "elsewhere/again": "elsewhere", "photos/me": "photos/me"}
    for link, target in links.items():
        (tmp_path / link).symlink_to(tmp_path / target)
    found = [picture.id for picture in read(tmp_path / "photos")]
    assert found == [f"{tmp_path}/photos/out/b.jpg", f"{tmp_path}/photos/sub/a.jpg"]


@pytest.mark.parametrize("path", ["no/such/file.jpg", ""])
def test_a_missing_path_is_refused_before_anything_is_read(path):
    with pytest.raises(UsageError, match="No such file"):
        read(path)


def test_a_record_with_every_field(tmp_path):
    row = {
        "id": 7,
        "image": "a.jpg",
        "box": [0, 0, 1, 0.5],
        "caption": ["x", "y"],
        "context": ["z"],
    }
    content = gzip.compress(json.dumps(row | {"nouns": ["dog"], "other": 1}).encode())
    (picture,) = table(tmp_path, "t.jsonl.gz", content)
    assert (picture.id, picture.image) == ("7", f"{tmp_path}/a.jpg")
    assert (picture.box, picture.caption, picture.context) == ((0, 0, 1, 0.5), ["x", "y"], ["z"])
    assert picture.labels == {"nouns": ["dog"]}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"{oops", "not valid JSON"),
        (b"[1]", "must be an object"),
        (b'{"image": 3}', "path of a file"),
        (b'{"image": "https://example.org/a.jpg"}', "URL"),
        (b'{"image": "a.jpg", "box": [10, 20, 300, 200]}', "fractions"),
        (b'{"image": "a.jpg", "box": [0, 0, NaN, 1]}', "fractions"),
        (b'{"image": "a.jpg", "caption": {"en": "x"}}', "caption must be"),
        (b'{"image": "caf\xe9.jpg"}', "not UTF-8"),
        (b"[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_row_is_one_error_between_good_ones(tmp_path, line, cause):
    good = b'{"image": "a.jpg"}\n'
    first, bad, last = table(tmp_path, "t.jsonl", good + line + b"\n\n" + good)
    assert (first.error, last.error) == (None, None)
    assert "t.jsonl, line 2" in bad.error
    assert cause in bad.error


@pytest.mark.parametrize(
    "content",
    [
        'image,caption,box\na.jpg,"a dog, running","0.1,0.2,0.5,0.5"\n',
        '\ufeffImage;CAPTION ;Box\r\n\r\n;;\r\na.jpg;a dog, running;"0,1; 0,2; 0,5; 0,5"\r\n',
        "My photos, 2024\n\nimage\tcaption\tbox\t\na.jpg\ta dog, running\t[0.1, 0.2, 0.5, 0.5]\t\n",
        'sep=,\rimage, caption, box\ra.jpg, "a dog, running", 0.1 0.2 0.5 0.5',
    ],
)
def test_tables_as_people_save_them(tmp_path, content):
    (picture,) = table(tmp_path, "T.CSV", content)
    assert (picture.image, picture.caption) == (f"{tmp_path}/a.jpg", "a dog, running")
    assert picture.box == (0.1, 0.2, 0.5, 0.5)


def test_an_open_quote_does_not_swallow_the_rest(tmp_path):
    rows = table(tmp_path, "t.csv", 'image,caption\na.jpg,"oops\nb.jpg,fine\nc.jpg,x,y\n')
    assert "quotation mark" in rows[0].error
    assert rows[1].caption == "fine"
    assert "line 4: the row has 3 cells" in rows[2].error


def test_a_quote_in_a_tsv_is_text(tmp_path):
    (picture,) = table(tmp_path, "t.tsv", 'image\tcaption\na.jpg\t"Stop" on a sign\n')
    assert picture.caption == '"Stop" on a sign'


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.csv", "file,text\na.jpg,x\n", "'image' or 'caption' column"),
        ("t.csv", "image\na.jpg\n".encode("utf-16"), "not UTF-8"),
        ("t.csv", "", "empty"),
        ("t.json", '{"image": "a"}\n{"image": "b"}', "name it .jsonl"),
        ("t.json", '{"a": 1}', "COCO"),
        ("t.jsonl.gz", "not gzip", "gzip"),
        ("t.jsonl.gz", gzip.compress(b"{}", mtime=0)[:-9], "ended"),
    ],
)
def test_an_unreadable_table_is_one_error(tmp_path, name, content, cause):
    (picture,) = table(tmp_path, name, content)
    assert name in picture.error
    assert cause in picture.error


def test_coco_captions_find_their_pictures(tmp_path):
    for folder in ("annotations", "val2017"):
        (tmp_path / folder).mkdir()
    (tmp_path / "val2017/1.jpg").touch()
    document = {
        "images": [{"id": 1, "file_name": "1.jpg"}, {"id": 2}],
        "annotations": [{"image_id": 1, "caption": "a"}, {"image_id": 1, "caption": "b"}],
    }
    good, bad = table(tmp_path / "annotations", "captions_val2017.json", json.dumps(document))
    assert (good.id, good.caption) == ("1", ["a", "b"])
    assert (tmp_path / "val2017/1.jpg").samefile(good.image)
    assert (bad.id, bad.image) == ("2", None)


captions = st.text('ab ,;\t|"\n\ré中', min_size=1).map(str.strip).filter(bool)


@given(st.lists(captions, max_size=5), st.sampled_from(",;\t|"))
def test_what_the_csv_module_writes_is_read_back(tmp_path_factory, texts, separator):
    file = io.StringIO()
    rows = [("image", "caption"), *(("a.jpg", text) for text in texts)]
    csv.writer(file, delimiter=separator).writerows(rows)
    pictures = table(tmp_path_factory.getbasetemp(), "property.csv", file.getvalue())
    assert [picture.caption for picture in pictures] == texts


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=6,
)


@given(
    st.lists(st.dictionaries(st.sampled_from(["id", "image", "box", "caption", "context"]), values))
)
def test_every_json_row_gives_one_picture(tmp_path_factory, rows):
    content = "\n".join(map(json.dumps, rows))
    pictures = table(tmp_path_factory.getbasetemp(), "property.jsonl", content)
    assert len(pictures) == len(rows)
    assert all(picture.error or picture.origin for picture in pictures)
