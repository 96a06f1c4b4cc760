"""Checks users' settings, and says which one is wrong."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, ValidationError

from oss_desktop.sdk.model import Model
from oss_desktop.sdk.refusal import Refusal
from oss_desktop.sdk.unit import Unit


def validated[M: BaseModel](kind: type[M], values: Mapping[str, Any], where: str) -> M:
    """The values as `kind`. The refusal never repeats a value, which could be a secret."""
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        problems = []
        for problem in error.errors()[:3]:
            unknown = problem["type"] == "extra_forbidden"
            cause = "there is no such setting" if unknown else problem["msg"].removeprefix("Value error, ")
            problems.append(": ".join(filter(None, (".".join(map(str, problem["loc"])), cause))))
        raise Refusal(f"{where}: {'; '.join(problems)}. Correct it and try again.") from None


def settings_for(unit: Unit, given: Mapping[str, Any], model: Model | None = None) -> Any:
    """The given settings over those of the model, which is refused if it is for another installation."""
    where = f"The settings of {unit.name}"
    if model is None:
        return validated(unit.settings, given, where)
    if model.unit != unit.name:
        raise Refusal(f"This model is for the unit {model.unit}, not {unit.name}. Choose another model.")
    unit.method(model.method)
    trained = validated(unit.settings, model.settings, f"The model's settings of {unit.name}")
    settings = validated(unit.settings, {**model.settings, **given}, where)
    for name in unit.bound_settings:
        if (theirs := getattr(trained, name)) != (ours := getattr(settings, name)):
            raise Refusal(
                f"This model was trained with {name} = {theirs}, but the station has {ours}. "
                "Train a model for this station."
            )
    return settings
