import pytest

from lithodask.config.load import check_config
from lithodask.errors import ConfigError
from lithodask.report.colors import class_colors, color_of


def color(name):
    return color_of(name, {})


@pytest.mark.parametrize("name", ["Sandstone", "SAND", "silty_sandstone", "30000", "砂岩"])
def test_sand_is_yellow(name):
    red, green, blue = bytes.fromhex(color(name)[1:])
    assert min(red, green) > 200 and blue < 100


@pytest.mark.parametrize(
    ("name", "like"),
    [
        ("90000", "coal"),
        ("65000", "Shale"),
        ("65030", "Sandstone/shale"),
        ("sandy shale", "shale"),
        ("shaly sand", "Sandstone/shale"),
        ("muddy siltstone", "siltstone"),
        ("silty mudstone", "mudstone"),
        ("dolomitic limestone", "limestone"),
        ("凝灰岩", "tuff"),
    ],
)
def test_the_rock_decides_and_not_its_adjective(name, like):
    assert color(name) == color(like) != color("sandstone")


def test_classes_differ_and_a_chosen_color_wins():
    names = ["Coal", "sand A", "sand B", "Sand", *"123456789", "17", *"abcdefghijklmnopqrst"]
    colors = class_colors(names, {"SAND B": "#010203"})
    assert len({color_of(name, colors) for name in names}) == len(names)
    assert (colors["Coal"], colors["Sand"], colors["sand B"]) == (
        "#111111",
        color("sand"),
        "#010203",
    )


@pytest.mark.parametrize("given", ["red;background:url(x)", None])
def test_a_color_is_hexadecimal(given):
    with pytest.raises(ConfigError, match=r"report\.colors\.Coal.*quotes"):
        check_config({"store": "s", "inputs": {"path": "p"}, "report": {"colors": {"Coal": given}}})
