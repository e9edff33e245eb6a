"""Calls a `python` target, or own checks and metrics: one JSON line in, one JSON line out.

It runs as a script under the user's interpreter, so it imports only the standard library.
"""

from __future__ import annotations

import sys

if __name__ == "__main__" and not getattr(sys.flags, "safe_path", False):
    del sys.path[0]  # this folder's modules must not shadow the user's

import importlib.util
import inspect
import json
import numbers
import os
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from functools import cache, partial, reduce
from importlib import machinery
from pathlib import Path
from types import CodeType
from typing import Any

Message = dict[str, Any]
Handler = Callable[[Message], Message]


class _SourceLoader(machinery.SourceFileLoader):
    """Skips cached bytecode, which misses an edit of the same size made within a second."""

    def get_code(self, fullname: str) -> CodeType:
        return self.source_to_code(self.get_data(self.path), self.path)


def _is_user_code(path: str) -> bool:
    place = Path(path).absolute()
    installed = "site-packages" in place.parts or place.is_relative_to(sys.base_prefix + "/lib")
    return place.is_relative_to(_project()) and not installed


@cache
def _project() -> Path:
    return Path.cwd()


def _finder(path: str) -> machinery.FileFinder:
    if not _is_user_code(path) or not Path(path).is_dir():
        raise ImportError
    extensions = (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES)
    return machinery.FileFinder(path, extensions, (_SourceLoader, machinery.SOURCE_SUFFIXES))


def _import(place: str) -> Any:
    sys.path_hooks.insert(0, _finder)
    sys.path_importer_cache.clear()
    sys.path[:0] = [str(_project()), str(_project() / "src")]
    if not place.endswith(".py"):
        return importlib.import_module(place)
    file = _project() / place
    sys.path.insert(0, str(file.parent))
    name = file.stem if file.stem not in sys.modules else f"_target_{file.stem}"
    spec = importlib.util.spec_from_file_location(name, file, loader=_SourceLoader(name, str(file)))
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _function(module: Any, name: str) -> Any:
    function = reduce(getattr, name.split("."), module)
    if not callable(function):
        raise ImportError(f"'{name}' is not a function")
    return function


def _load_target(module: Any, name: str) -> tuple[Handler, Message]:
    function = _function(module, name)
    try:
        parameters = list(inspect.signature(function).parameters)[1:]
    except ValueError:
        parameters = []
    wanted = [name for name in parameters if name in ("vars", "session_id")]
    return partial(_answer, function, wanted), {}


def _load_scorers(module: Any, *names: str) -> tuple[Handler, Message]:
    """The greeting has each function's parameters, and the files that its code came from."""
    functions = {name: _function(module, name) for name in names}
    parameters = {
        name: [
            (each.name, each.kind.name, each.default is not each.empty)
            for each in inspect.signature(function).parameters.values()
        ]
        for name, function in functions.items()
    }
    loaded = (getattr(each, "__dict__", {}).get("__file__") for each in list(sys.modules.values()))
    files = [file for file in loaded if file and file != __file__ and _is_user_code(file)]
    return partial(_score, functions), {
        "parameters": parameters,
        "files": [*files, *filter(None, [module.__file__])],
        "folders": [folder for folder in map(str, sys.path) if _is_user_code(folder)],
    }


@cache
def _event_loop() -> Any:
    """The worker's one event loop: a target's clients are bound to the loop they first use."""
    import asyncio

    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    return loop


def _pieces(stream: AsyncIterator[Any]) -> Iterator[Any]:
    try:
        while True:
            yield _event_loop().run_until_complete(stream.__anext__())
    except StopAsyncIteration:
        return


def _awaited(value: Any) -> Any:
    return _event_loop().run_until_complete(value) if isinstance(value, Awaitable) else value


def _answer(function: Any, wanted: list[str], request: Message) -> Message:
    started, first_token = time.perf_counter(), None
    reply = _awaited(function(request["input"], **{name: request[name] for name in wanted}))
    if isinstance(reply, (Iterator, AsyncIterator)):
        pieces = []
        for piece in _pieces(reply) if isinstance(reply, AsyncIterator) else reply:
            pieces.append(piece)
            first_token = first_token or time.perf_counter() - started
        reply = "".join(pieces)
    return {"reply": reply, "seconds": time.perf_counter() - started, "first_token": first_token}


def _score(functions: dict[str, Any], request: Message) -> Message:
    """Only a boolean or a number is sent as the result, and anything else by its type's name."""
    result, reason = _awaited(functions[request["function"]](**request["arguments"])), None
    if isinstance(result, tuple) and len(result) == 2:
        result, reason = result
    if not (reason is None or isinstance(reason, str)):
        return {"other": f"a reason of type {type(reason).__name__}"}
    if hasattr(result, "tolist"):  # NumPy has its own booleans and numbers
        result = result.tolist()
    if not isinstance(result, numbers.Number):
        return {"other": "None" if result is None else f"a value of type {type(result).__name__}"}
    number: Any = result
    return {"result": result if isinstance(result, bool) else float(number), "reason": reason}


def _as_json(value: Any) -> Any:
    if hasattr(value, "model_dump"):
        return value.model_dump()
    if hasattr(value, "__dataclass_fields__"):
        return {name: getattr(value, name) for name in value.__dataclass_fields__}
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _failure(error: BaseException) -> str:
    import traceback

    frames = traceback.extract_tb(error.__traceback__)
    own = [at for at in frames if at.filename != __file__ and not at.filename.startswith("<")]
    own = [at for at in own if _is_user_code(at.filename)] or own
    place = f" at {Path(own[-1].filename).name}:{own[-1].lineno}" if own else ""
    about_code = isinstance(error, (ImportError, SyntaxError, NameError, AttributeError))
    raised = type(error).__name__ + place
    return json.dumps({"raised": raised, "said": str(error), "about_code": about_code})


def _serve(role: str, place: str, *names: str) -> None:
    # Take over both pipes, so that what the function prints goes to standard error instead.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)

    def send(line: str) -> None:
        replies.write(line.encode() + b"\n")
        replies.flush()

    try:
        load: Any = _load_target if role == "target" else _load_scorers
        handle, greeting = load(_import(place), *names)
    except BaseException as error:
        send(_failure(error))
        return
    send(json.dumps(greeting))
    for request in requests:
        try:
            reply = json.dumps(handle(json.loads(request)), default=_as_json)
        except BaseException as error:
            reply = _failure(error)
        send(reply)


if __name__ == "__main__":
    arguments, sys.argv[1:] = sys.argv[1:], []
    _serve(*arguments)
