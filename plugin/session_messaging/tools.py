"""Tools: declared as annotated methods, collected by `register_tools`, checked before they run."""

import inspect
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import Any, TypeVar, get_type_hints

from attrs import evolve, frozen

from session_messaging.config.lenient import Ambiguous, understand
from session_messaging.config.schema import Shape
from session_messaging.errors import Refusal
from session_messaging.markers import hookimpl
from session_messaging.values import Json, Result, Session

Run = Callable[..., Awaitable[Result]]
R = TypeVar("R", bound=Run)

#: The keywords that DSH accepts. Bounds are enforced here, and would only cost the model tokens.
_FOR_MODEL = ("type", "enum", "items", "description")


@frozen
class Tool:
    """`run` is called with the calling `Session`, then the checked arguments by name."""

    name: str
    description: str
    shape: Shape
    run: Run

    @classmethod
    def of(cls, function: Run, description: str) -> "Tool":
        """A tool named after `function`, whose arguments are the parameters that follow `caller`."""
        parameters = inspect.signature(function).parameters
        names = [name for name in parameters if name not in ("self", "caller")]
        hints = get_type_hints(function, include_extras=True)
        required = [name for name in names if parameters[name].default is inspect.Parameter.empty]
        return cls(function.__name__, description, Shape({name: hints[name] for name in names}, required), function)

    @property
    def parameters(self) -> Json:
        """The JSON Schema that a model is shown."""
        properties = {name: _for_model(schema) for name, schema in self.shape.properties.items()}
        required = {"required": self.shape.required} if self.shape.required else {}
        return {"type": "object", "properties": properties, **required}

    @property
    def definition(self) -> Json:
        return {"name": self.name, "description": self.description, "parameters": self.parameters}

    def check(self, arguments: Any) -> Json:
        """The arguments to call `run` with. They are taken as models write them."""
        if isinstance(arguments, dict):
            try:
                arguments = understand(arguments, self.shape.properties, self.shape.required)
            except Ambiguous as ambiguity:
                raise self._bad(str(ambiguity)) from None
        if problems := self.shape.problems(arguments):
            raise self._bad(" ".join(problems))
        types = self.shape.properties
        return {key: int(value) if types[key]["type"] == "integer" else value for key, value in arguments.items()}

    def _bad(self, problem: str) -> Refusal:
        return Refusal("bad_arguments", problem, f"Correct this and call {self.name} again.")


def _for_model(schema: Json) -> Json:
    return {key: _for_model(schema[key]) if key == "items" else schema[key] for key in _FOR_MODEL if key in schema}


def tool(description: str) -> Callable[[R], R]:
    """Offer a plugin's `async def name(self, caller, ...)` to agents as a tool."""

    def declare(method: R) -> R:
        method.__dict__["tool"] = Tool.of(method, description)
        return method

    return declare


def declared_tools(plugin: type) -> list[Tool]:
    """The `@tool` methods of a class, unbound: enough to show them before the plugin is mounted."""
    members = {name: member for base in reversed(plugin.__mro__) for name, member in vars(base).items()}
    return [member.tool for member in members.values() if isinstance(getattr(member, "tool", None), Tool)]


@hookimpl
def register_tools(plugin: object) -> Iterable[Tool]:
    return [evolve(found, run=getattr(plugin, found.name)) for found in declared_tools(type(plugin))]


@hookimpl
def agent_created(session: Session, tools: Sequence[str]) -> Iterable[str]:
    """A sub-agent cannot be answered, and must not speak for its parent."""
    return tools if session.subagent else ()
