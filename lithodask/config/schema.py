"""The whole config."""

from typing import Any, Self

from pydantic import Field, model_validator

from lithodask.config.cluster import Cluster
from lithodask.config.experiments import Compare, Sweep
from lithodask.config.export import Export
from lithodask.config.inputs import Reading
from lithodask.config.labels import CoreShift, Correction, Exclusion
from lithodask.config.learning import FieldSettings, Interpreting, Learning, NamedWell
from lithodask.config.options import Options
from lithodask.config.report import Report
from lithodask.redaction import without_secrets
from lithodask.settings import REPLACED_WHOLE, Location, Many, Section
from lithodask.wells.location import COORDINATES


def merged(general: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    both = dict(general)
    for key, value in own.items():
        nested = isinstance(value, dict) and isinstance(both.get(key), dict)
        both[key] = merged(both[key], value) if nested and key not in REPLACED_WHOLE else value
    return both


class Config(Interpreting, Reading, Section):
    store: Location = Field(description="A folder or an fsspec URL.")
    storage_options: Options = Field({}, description="Passed to fsspec for URLs.")
    fields: dict[str, FieldSettings] = Field({}, description="A field's own settings, by name.")
    exclude: Many[Exclusion] = Field(
        [], description="Wells, formations and intervals not to train on. They are still predicted."
    )
    corrections: Many[Correction] = Field([], description="Labels that replace the delivered ones.")
    core_shift: CoreShift = CoreShift()
    trust: Many[NamedWell] = Field(
        [], description="Wells to train on even if their labels contradict the other wells'."
    )
    cluster: Cluster = Cluster()
    compare: Compare = Compare()
    sweep: Sweep = Sweep()
    report: Report = Report()
    export: Export = Export()

    @model_validator(mode="before")
    @classmethod
    def _well_heads_give_coordinates(cls, given: Any) -> Any:
        """Unless `features.coordinates` names others, or is null."""
        features = given.get("features") or {} if isinstance(given, dict) else None
        if isinstance(features, dict) and given.get("well_heads"):
            return given | {"features": {"coordinates": COORDINATES} | features}
        return given

    @model_validator(mode="after")
    def _named_models_exist(self) -> Self:
        every: list[Learning] = [self, *map(self.settings_for, self.fields)]
        for settings in every:
            if unfitted := (settings.features.mix or {}).keys() - set(settings.models):
                raise ValueError(f"features.mix: {min(unfitted)} is not among `models`")
        for field, own in self.fields.items():
            if own.train_with and own.model_from:
                raise ValueError(f"fields.{field}: give `train_with` or `model_from`, not both")
            if field in own.train_with:
                raise ValueError(f"fields.{field}.train_with: it names the field itself")
            if own.model_from and self.settings_for(own.model_from).model_from:
                raise ValueError(
                    f"fields.{field}.model_from: '{own.model_from}' has no model of its own"
                )
        return self

    def settings_for(self, field: str) -> FieldSettings:
        """The general settings, overlaid with the field's own."""
        general = self.model_dump(include=set(Interpreting.model_fields))
        own = self.fields[field].model_dump(exclude_unset=True) if field in self.fields else {}
        return FieldSettings.model_validate(merged(general, own))

    def net_for(self, field: str) -> list[str]:
        """A field's own `lithology.net`, else the general one."""
        own = self.fields.get(field, self).lithology
        return own.net if "net" in own.model_fields_set else self.lithology.net

    def curves_for(self, field: str) -> list[str]:
        """The curves that a field's wells are predicted from."""
        return self.settings_for(self.settings_for(field).lender or field).curves

    @property
    def stored_curves(self) -> list[str]:
        """The curve columns of `wells/`: one schema serves every field."""
        own = [curve for field in self.fields for curve in self.curves_for(field)]
        return list(dict.fromkeys([*self.curves, *own]))


_PRIVATE: Any = {"storage_options": True, "cluster": {"options", "prologue"}}


def _without_url_secrets(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_url_secrets(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_without_url_secrets(inner) for inner in value]
    return without_secrets(value) if isinstance(value, str) else value


def public_config(config: Config, only_given: bool = False) -> dict[str, Any]:
    """The settings, less any that could hold a credential."""
    settings = config.model_dump(mode="json", exclude=_PRIVATE, exclude_unset=only_given)
    fields = [(settings["fields"][name], own) for name, own in config.fields.items()]
    for dumped, own in [(settings, config), *fields]:
        if "net" in own.lithology.model_fields_set:  # no dump has it
            dumped["lithology"]["net"] = own.lithology.net
    return _without_url_secrets(settings)
