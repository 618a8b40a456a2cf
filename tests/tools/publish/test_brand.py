from io import BytesIO

import docx
import pytest
from PIL import Image

from tests.support.reports import figure
from tools.core.config import Config
from tools.publish.brand import Brand, load_brand
from tools.publish.colours import contrast


def brand(folder, **table):
    return load_brand(Config(folder / "sourcebrief.toml", {"brand": table}))


def test_no_table_is_our_own_look(tmp_path):
    assert brand(tmp_path) == Brand()


def test_colours_are_read_in_their_usual_spellings_and_lead_the_series(tmp_path):
    read = brand(tmp_path, colors=["#3070D0", "fc0"])
    assert read.series[:2] == ["#3070d0", "#ffcc00"]
    assert "#3573d4" not in read.series  # our own blue, which could not be told from the first
    assert brand(tmp_path, colors="#0b3d91").accent == "#0b3d91"


def test_a_pale_accent_is_darkened_for_text(tmp_path):
    assert contrast(brand(tmp_path, colors=["#ffe600"]).accent_text, "#ffffff") >= 4.5


def test_figures_take_the_accent_unless_they_would_look_marked():
    assert [Brand(colors=(own,)).colour_of(figure()) for own in ("#0b3d91", "#c8102e")] == [
        "#0b3d91",
        "#1b2430",
    ]


@pytest.mark.parametrize("name", ["logo.jpg", "logo.svg"])
def test_a_logo_becomes_a_small_png(tmp_path, name):
    Image.new("RGB", (3000, 1000), "navy").save(tmp_path / "logo.jpg")
    (tmp_path / "logo.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" width="300" height="100">'
        '<rect width="300" height="100"/></svg>'
    )
    picture = Image.open(BytesIO(brand(tmp_path, logo=name).logo.png))
    assert (picture.format, picture.size) == ("PNG", (720, 240))


@pytest.mark.parametrize(
    ("setting", "said"),
    [
        ({"logo": "absent.png"}, "there is no such file"),
        ({"logo": "letter.docx"}, "cannot be read as a picture"),
        ({"pptx": "letter.docx"}, "cannot be read as a PowerPoint file"),
        ({"docx": "notes.txt"}, "cannot be read as a Word file"),
        ({"colors": ["#12345"]}, "'#12345' is not a colour"),
        ({"colours": ["#123456"]}, "Did you mean colors?"),
        ({"logo": "${UNSET_LOGO}"}, "needs UNSET_LOGO"),
    ],
)
def test_a_bad_setting_is_named_and_the_others_still_apply(tmp_path, setting, said):
    docx.Document().save(tmp_path / "letter.docx")
    (tmp_path / "notes.txt").write_text("Not a template")
    read = brand(tmp_path, font="Inter", **setting)
    assert read == Brand(font="Inter")
    assert said in "".join(read.notes)


def test_a_font_name_cannot_break_out_of_a_style_sheet(tmp_path):
    assert brand(tmp_path, font="x'; } body { display: none").font == ""
