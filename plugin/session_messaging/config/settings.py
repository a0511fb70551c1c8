"""A plugin's `Config` class as camelCase settings: their schema, and their values once checked."""

from collections.abc import Mapping
from functools import cache
from typing import Any, get_type_hints

import attrs
import cattrs

from session_messaging.config.schema import Shape
from session_messaging.values import Json, Text


@attrs.frozen
class NoConfig:
    """The config of a plugin that has no settings."""


def _definition(plugin: type) -> type:
    definition: type = getattr(plugin, "Config", NoConfig)
    return definition


@cache
def _settings(plugin: type) -> tuple[dict[str, "attrs.Attribute[Any]"], Shape]:
    definition = _definition(plugin)
    hints = get_type_hints(definition, include_extras=True)
    fields = {_camel(field.name): field for field in attrs.fields(definition)}
    required = [key for key, field in fields.items() if field.default is attrs.NOTHING]
    return fields, Shape({key: hints[field.name] for key, field in fields.items()}, required)


def _camel(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.capitalize() for word in rest)


def config_schema(plugin: type) -> Json:
    """Each setting's JSON Schema, with its default."""
    fields, shape = _settings(plugin)
    return {
        key: schema if key in shape.required else schema | {"default": cattrs.unstructure(fields[key].default)}
        for key, schema in shape.properties.items()
    }


def labels_of(plugin: type) -> Mapping[str, Text]:
    """What its form calls each setting, by its key, and each choice, by the key, a dot and the choice."""
    return getattr(_definition(plugin), "labels", {})


def make_config(plugin: type, given: Any) -> object:
    """The plugin's `Config` from a row's `config`. Raises ValueError with a sentence for each problem."""
    fields, shape = _settings(plugin)
    given = {} if given is None else given
    if problems := shape.problems(given):  # First, because cattrs would turn "false" into True.
        raise ValueError(" ".join(problems))
    converter = cattrs.Converter(detailed_validation=False)
    return converter.structure({fields[key].name: value for key, value in given.items()}, _definition(plugin))
