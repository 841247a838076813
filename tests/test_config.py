import pytest

from lithodask.config.load import load_config
from lithodask.errors import ConfigError

MINIMAL = "store: out\ninputs: [{path: wells}]\n"


@pytest.fixture
def loaded(tmp_path):
    def load(text, *overrides, encoding="utf-8"):
        (tmp_path / "config.yaml").write_text(MINIMAL + text, encoding=encoding)
        return load_config(tmp_path / "config.yaml", overrides)

    return load


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_names_stay_text_however_the_file_was_saved(loaded, tmp_path, encoding):
    config = loaded("fields: {0042: {}, 15_9: {}, NO: {}, 1.10: {}, BJØRN: {}}", encoding=encoding)
    assert list(config.fields) == ["0042", "15_9", "NO", "1.10", "BJØRN"]
    assert config.store == str(tmp_path / "out")


def test_a_fields_settings_overlay_the_general_ones(loaded):
    config = loaded(
        "search: {svm: {population: 6, generations: 2}}\nlithology: {groups: {SS: [a, b]}}\n"
        "fields: {B: {curves: [GR, SP], search: {svm: {generations: 9}}, lithology: {groups: {}}}}"
    )
    own = config.settings_for("B")
    assert (own.search.svm.population, own.search.svm.generations) == (6, 9)
    assert own.lithology.groups == {}
    assert config.settings_for("A").search.svm.generations == 2
    assert config.stored_curves[-2:] == ["CALI", "SP"]


def test_curves_need_no_brackets(loaded):
    assert loaded("curves: GR, RHOB,DT").curves == ["GR", "RHOB", "DT"]


def test_a_sweeps_settings_may_be_nested_or_set(loaded):
    text = "sweep: {parameters: {svm.C: 1, search: {svm: {sigma: {low: 1, high: 2}}}}}"
    parameters = loaded(text, "sweep.parameters.svm.C=[3, 4]").sweep.parameters
    assert parameters["svm.C"] == ["3", "4"]
    assert parameters["search.svm.sigma"].high == 2


def test_null_turns_a_setting_off(loaded):
    config = loaded(
        "features: {coordinates: [x, y]}\nfields: {B: {features: {coordinates: null}}}",
        "search.extra_trees.max_depth=null",
    )
    assert config.settings_for("B").features.coordinates is None
    assert config.search.extra_trees.max_depth == [None]


def test_set_overrides_any_setting(loaded):
    config = loaded(
        "",
        "inputs.0.label=LITH",
        "search.extra_trees.max_features=[1, 1.0, sqrt]",
        r"fields.1\.5.seed=3",
    )
    assert config.inputs[0].label == "LITH"
    assert [type(value) for value in config.search.extra_trees.max_features] == [int, float, str]
    assert config.settings_for("1.5").seed == 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "outliers: {neighbours: [3]}",
            "outliers: unknown key 'neighbours'; did you mean 'neighbors'",
        ),
        ("store: other", "line 3: 'store' is given twice"),
        ("curves: [GR, depth]", "store's own columns"),
        ("validation: {folds: 1}", "validation.folds"),
        ("lithology: {groups: {a: [marble], b: [MARBLE]}}", "in both"),
        ("fields: {a: {model_from: b}, b: {model_from: a}}", "no model of its own"),
        ("curves: [GR", "line 3"),
        ("outliers:\n  flag_above:3\n  neighbors: 3", "one after each colon"),
        (r'lithology: {penalty: "C:\Users\costs.csv"}', "single quotes"),
        ("sweep: {name: a/b}", "lower-case letters"),
    ],
)
def test_a_mistake_is_named(loaded, text, message):
    with pytest.raises(ConfigError, match=message):
        loaded(text)
