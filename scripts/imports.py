"""Fails if imports run in a circle between the files or folders of any one folder under src/."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

Module = tuple[str, ...]
SOURCE = Path(__file__).resolve().parents[1] / "src"
USE = re.compile(r"^\s*(pub(?:\(\w+\))? )?use ([^;]+);", re.MULTILINE)


def module_of(file: Path) -> Module:
    parts = file.relative_to(SOURCE).with_suffix("").parts
    return parts[:-1] if parts[-1] in ("mod", "lib") else parts


def code_of(file: Path) -> str:
    """Without comments, and without the unit tests, which may use anything."""
    text = re.split(r"#\[cfg\(test\)\]\s*mod \w+ \{", file.read_text(encoding="utf-8"))[0]
    return re.sub(r"//.*", "", text)


def paths_in(tree: str) -> Iterator[Module]:
    """The paths of a `use`, such as `a::{b, c::d}`."""
    prefixes: list[Module] = [()]
    path: Module = ()
    for token in [*re.findall(r"\w+|[{},*]", re.sub(r" as \w+", "", tree)), ","]:
        if token == "{":
            prefixes.append(prefixes[-1] + path)
        elif token in ",}":
            if path:
                yield prefixes[-1] + path
            if token == "}":
                prefixes.pop()
        path = () if token in "{,}" else (*path, token)


CODE = {module_of(file): code_of(file) for file in SOURCE.rglob("*.rs") if file.stem != "tests"}


def origin(module: Module, path: Module) -> Module | None:
    """The file that defines what `path` names in `module`, through any re-exports. None for another crate's."""
    if path[0] not in ("crate", "super", "self") and (*module, path[0]) not in CODE:
        return None
    for name in path:
        if name in ("crate", "super", "self"):
            module = {"crate": (), "super": module[:-1], "self": module}[name]
        elif (*module, name) in CODE:
            module = (*module, name)
        else:
            exports = (each for public, tree in USE.findall(CODE[module]) if public for each in paths_in(tree))
            export = next((each for each in exports if each[-1] == name), None)
            return origin(module, export) if export else module
    return module


def imports(module: Module) -> Iterator[Module]:
    code = CODE[module]
    used = [path for public, tree in USE.findall(code) if not public for path in paths_in(tree)]
    spelt_out = [tuple(text.split("::")) for text in re.findall(r"\b(?:crate|super)(?:::\w+)+", USE.sub("", code))]
    return (found for path in used + spelt_out if (found := origin(module, path)) is not None)


def main() -> int:
    folders: dict[Module, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for module in CODE:
        for other in filter(module.__ne__, imports(module)):
            # A folder's own file is its member "mod".
            ours, theirs = (*module, "mod"), (*other, "mod")
            depth = next(index for index, (a, b) in enumerate(zip(ours, theirs, strict=False)) if a != b)
            folders[module[:depth]][ours[depth]].add(theirs[depth])
    status = 0
    for folder, graph in sorted(folders.items()):
        try:
            TopologicalSorter(graph).prepare()
        except CycleError as error:
            print(f"{Path('src', *folder)}: imports run in a circle: {' -> '.join(reversed(error.args[1]))}")
            status = 1
    return status


sys.exit(main())
