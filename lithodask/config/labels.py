"""Settings that say which labels train, and where and how they are mended first."""

from typing import Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from lithodask.settings import Location, Many, Section


class LabelRule(Section):
    """One entry in the config, or a table with such an entry in each row."""

    REQUIRED: ClassVar[tuple[str, ...]] = ()

    path: Location | None = Field(
        None, description="A CSV file or workbook whose columns are the other keys."
    )
    well: str | None = Field(None, description="The well's name, as `status` shows it.")
    field: str | None = Field(None, description="Its field, if several have a well of that name.")
    top: float | None = Field(None, description="Where it starts; else at the top of the well.")
    base: float | None = Field(None, description="Where it ends; else at the foot of the well.")
    unit: Literal["m", "ft"] | None = Field(
        None, description="Of its depths; else that of the well's own file."
    )

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        given = self.model_dump(exclude_defaults=True).keys()
        if self.path:
            if others := sorted(given - {"path", "field", "unit"}):
                raise ValueError(f"give `{others[0]}` in the table, or in an entry without `path`")
            return self
        if lacking := [name for name in self.REQUIRED if name not in given]:
            raise ValueError(f"it has no {lacking[0]}")
        if self.well is None and given & {"top", "base"}:
            raise ValueError("it has depths, and so needs a well")
        if not given - {"field", "unit"}:
            raise ValueError("it names no well and no formation")
        if self.top is not None and self.base is not None and self.base <= self.top:
            raise ValueError(f"its base, {self.base:g}, is not below its top, {self.top:g}")
        return self


class Exclusion(LabelRule):
    """The samples that fit all of the keys that are given."""

    formation: str | None = Field(None, description="A formation or a group, from the tops.")
    bad_hole: bool = Field(False, description="Only the samples in bad hole.")

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, given: Any) -> Any:
        return {"well": given} if isinstance(given, str | int) else given

    @property
    def is_whole_well(self) -> bool:
        return (self.top, self.base, self.formation, self.bad_hole) == (None, None, None, False)


class Correction(LabelRule):
    REQUIRED = ("well", "top", "base", "correction")

    correction: str | None = Field(
        None, description="The right class; `keep` confirms the label, and `drop` removes it."
    )


class FixedShift(LabelRule):
    """For the well's cores whose middles were delivered between `top` and `base`."""

    REQUIRED = ("well", "shift")

    core: str | None = Field(None, description="Only the core of this name.")
    shift: float | None = Field(
        None, ge=-100, le=100, description="What to add to the core's depths; 0 leaves it in place."
    )


class CoreShift(Section):
    estimate: bool = Field(True, description="Match each core to the logs, and move it if clear.")
    fixed: Many[FixedShift] = Field([], description="Shifts that take the place of the estimates.")

    @model_validator(mode="before")
    @classmethod
    def _from_switch(cls, given: Any) -> Any:
        return {"estimate": given} if isinstance(given, str | bool) else given
