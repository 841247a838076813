from lithodask.config.load import check_config


def test_choices_ignore_letter_case_and_names_keep_theirs():
    config = check_config(
        {
            "store": "out",
            "inputs": {"path": "logs", "well_from": "Folder", "field": "File"},
            "cluster": {"kind": "LOCAL"},
            "models": ["SVM", "Extra_Trees"],
            "search": {"extra_trees": {"criterion": "Gini"}},
            "fields": {"North": {"validation": {"split": "Wells"}}},
        }
    )
    assert (config.inputs[0].well_from, config.inputs[0].field) == ("folder", "File")
    assert (config.cluster.kind, set(config.models)) == ("local", {"svm", "extra_trees"})
    assert config.search.extra_trees.criterion == ["gini"]
    assert config.settings_for("North").validation.split == "wells"
