"""Reads YAML into strict settings, and says in plain words what is wrong with it."""

from collections.abc import Collection, Hashable, Mapping
from difflib import get_close_matches
from typing import Any, TypeVar, get_args

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from sayan.errors import ConfigError, did_you_mean


class Strict(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", frozen=True, defer_build=True)

    @classmethod
    def misplaced(cls) -> Mapping[str, str]:
        """Keys that belong a level down, each with the key to put it under."""
        return {}


Settings = TypeVar("Settings", bound=Strict)

_WANTED = {
    "bool_type": "must be true or false, without quotes",
    "string_type": "must be text",
    "int_type": "must be a whole number",
    "float_type": "must be a number",
    "list_type": "must be a list",
    "dict_type": "must be a mapping, such as {key: value}",
    "model_type": "must be a mapping, such as {key: value}",
    "string_too_short": "must not be empty",
}


def one_of(choices: Collection[str]) -> BeforeValidator:
    def check(value: Any) -> Any:
        # YAML reads a bare `off` as false.
        value = "off" if value is False and "off" in choices else value
        if not isinstance(value, str) or value not in choices:
            near = get_close_matches(str(value), choices, n=1)
            raise ValueError(
                f"must be {'a name such as ' + near[0] if near else 'one of ' + ', '.join(choices)}"
            )
        return value

    return BeforeValidator(check)


class _Loader(yaml.SafeLoader):
    """PyYAML would let the last of two equal keys win without a word."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    problem = f"the key {key.value} is given twice"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


def parse_yaml(text: str | bytes, where: str) -> Any:
    try:
        parsed = yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        is_alias = "alias" in f"{error.context} {error.problem}"
        advice = " Put a value that starts with * in quotes." if is_alias else ""
        if "'\\t'" in str(error.problem):
            advice = " Indent with spaces, not tabs."
        elif ":\u00a0" in (text if isinstance(text, str) else text.decode(errors="replace")):
            advice = " A colon is followed by a no-break space: retype it as a plain one."
        raise ConfigError(f"{where}{line} is not valid YAML: {error.problem}.{advice}") from None
    except yaml.YAMLError:
        raise ConfigError(f"{where} is not UTF-8 text. Save it as UTF-8.") from None
    except ValueError as error:
        raise ConfigError(f"{where} has a date that does not exist: {error}.") from None
    return {} if parsed is None else parsed


def validate(kind: type[Settings], value: Any, where: str) -> Settings:
    try:
        return kind.model_validate(value)
    except ValidationError as error:
        # A value that fits no member of a union fails once for each: the first says enough.
        found = [details for details in error.errors() if "list[str]" not in details["loc"]]
        problems = " ".join(_explain(kind, details) for details in found)
        raise ConfigError(f"{where}: {problems}") from None


def _explain(kind: type[Strict], error: ErrorDetails) -> str:
    path = error["loc"]
    if error["type"] == "string_type" and len(path) > 2 and path[-1] == "str":
        name = ".".join(map(str, path[:-1]))
        return f"{name} must be text or a list of texts, not {error['input']!r}."
    name = ".".join(str(step) for step in path if step != "[key]") or "the value"
    if error["type"] == "extra_forbidden":
        known = list(_model_at(kind, error["loc"][:-1]).model_fields)
        advice = did_you_mean(str(error["loc"][-1]), known) or f" Use one of: {', '.join(known)}."
        if name in kind.misplaced():
            advice = f" Put it under {kind.misplaced()[name]}."
        if ":" in name:
            advice = " In YAML, a colon needs a space after it."
        return f"{name} is not a known setting.{advice}"
    if error["type"] == "missing":
        return f"{name} is missing."
    wanted = _WANTED.get(error["type"]) or (
        error["msg"].removeprefix("Value error, ").replace("Input should", "must")
    )
    return f"{name} {wanted}, not {error['input']!r}."


def _model_at(kind: type[BaseModel], path: tuple[int | str, ...]) -> type[BaseModel]:
    for step in path:
        if field := kind.model_fields.get(str(step)):
            kinds = [field.annotation, *get_args(field.annotation)]
            kinds += [inner for outer in kinds for inner in get_args(outer)]
            kind = next((k for k in kinds if isinstance(k, type) and issubclass(k, Strict)), kind)
    return kind
