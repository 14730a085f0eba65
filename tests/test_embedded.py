import shutil
import subprocess

import pytest
from conftest import CAT
from PIL import Image

from sightword import Picture, Tagger

CAPTION = "A tabby cat in a café"


@pytest.fixture
def captioned(tmp_path):
    if not shutil.which("exiftool"):
        pytest.skip("ExifTool is not installed")

    def make(suffix, *assignments):
        path = tmp_path / f"photo.{suffix}"
        Image.open(CAT).save(path)
        subprocess.run(["exiftool", "-q", "-overwrite_original", *assignments, path], check=True)
        return path

    return make


@pytest.fixture(scope="module")
def reader():
    return Tagger(use="text")


@pytest.mark.parametrize(
    ("suffix", "field"),
    [
        *((suffix, "XMP-dc:Description") for suffix in ("jpg", "png", "tif", "webp")),
        *((suffix, "IPTC:Caption-Abstract") for suffix in ("jpg", "tif")),
        *((suffix, "EXIF:ImageDescription") for suffix in ("jpg", "png", "tif", "webp")),
    ],
)
def test_each_place_for_a_caption(captioned, reader, suffix, field):
    assert reader.tag(captioned(suffix, f"-{field}={CAPTION}")).caption == CAPTION


@pytest.mark.parametrize(
    "text",
    ["OLYMPUS DIGITAL CAMERA         ", "SONY DSC", "DCIM\\100GOPRO", "IMG_0042", "Acme Z1", "   "],
)
def test_boilerplate_is_no_caption(captioned, reader, text):
    path = captioned("jpg", f"-EXIF:ImageDescription={text}", "-Make=ACME", "-Model=Z1")
    tags = reader.tag(path)
    assert (tags.caption, tags.terms, tags.error) == (None, [], None)


def test_boilerplate_in_one_place_does_not_hide_another(captioned, reader):
    path = captioned("jpg", "-XMP-dc:Description=SONY DSC", f"-IPTC:Caption-Abstract={CAPTION}")
    assert reader.tag(path.read_bytes()).caption == CAPTION


def test_when_an_embedded_caption_is_used(captioned, tagger):
    path = captioned("jpg", f"-XMP-dc:Description={CAPTION}")
    assert "caption" in tagger.tag(path).terms[0].evidence
    assert tagger.tag(Picture(path, caption="A kitten")).caption == "A kitten"
    assert tagger.tag(Picture(path, box=(0, 0, 0.5, 0.5))).caption is None
    assert Tagger(use="pixels").tag(path).caption is None
