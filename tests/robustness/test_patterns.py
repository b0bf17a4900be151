"""No regular expression in the package takes more than linear time on a long line.

A pattern whose repeats all have an upper bound does bounded work at each position. Any other is run on long lines made
of its own pieces, on which quadratic time would be minutes.
"""

import ast
import pkgutil
import re
import signal
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from re import _constants as ops
from re import _parser

import pytest

import analyzer
from analyzer.parsers.logs import gc, log4j
from analyzer.parsers.logs.phrases import Interpreter
from analyzer.secrets import forms, pairs
from analyzer.signatures import CATALOGUE

LENGTH = 300_000
HANG_S = 3
COMPILERS = ("re.compile", "regex")
CALLS = ("search", "match", "fullmatch", "sub", "subn", "split", "findall", "finditer")
REPEATS = (ops.MAX_REPEAT, ops.MIN_REPEAT, ops.POSSESSIVE_REPEAT)


def written_in(module):
    """Each pattern, and whether it is only ever tried at the start of a text."""
    source = Path(module.__file__).read_text()
    tree = ast.parse(source)
    names = {id(node.value): ast.unparse(node.targets[0]) for node in ast.walk(tree) if isinstance(node, ast.Assign)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and ast.unparse(node.func) in (*COMPILERS, *(f"re.{call}" for call in CALLS)):
            uses = re.findall(rf"\b{re.escape(names.get(id(node), '?'))}\.(\w+)", source)
            calls = uses if ast.unparse(node.func) in COMPILERS else [node.func.attr]
            with suppress(NameError):  # built from a function's arguments: see `in_tables`
                yield eval(ast.unparse(node.args[0]), vars(module)), bool(calls) and {*calls} <= {"match", "fullmatch"}


def in_tables():
    yield from (pattern for signature in CATALOGUE for pattern in signature.fields)
    yield from (pattern for module in (gc, log4j) for pattern in module._SOURCES.values())
    for method in (method for interpreter in Interpreter.__subclasses__() for method in vars(interpreter).values()):
        yield from (phrase.pattern.pattern for phrase in getattr(method, "phrases", ()))


def all_patterns():
    found = set()
    for info in pkgutil.walk_packages(analyzer.__path__, "analyzer."):
        if re.search(r"import re(?:gex)?\n", Path(info.module_finder.find_spec(info.name).origin).read_text()):
            found.update(written_in(import_module(info.name)))
    import_module("analyzer.parsers.logs.reader")
    found.update((pattern, False) for pattern in in_tables())
    found.update((pattern, True) for pattern in (pairs.JOINT, pairs.VALUE, forms.COMMAND, *dict(forms.SHAPES).values()))
    return {(each.decode("latin-1") if isinstance(each, bytes) else each, anchored) for each, anchored in found}


def examples(nodes, before, lines):
    """Gives `before` and a short text that fits the nodes. Adds a long line to `lines` for each endless repeat."""
    for op, value in nodes:
        if op in REPEATS:
            least, most, inner = value
            unit = examples(inner, before, lines)[len(before) :]
            if most is ops.MAXREPEAT:
                for piece in {unit, *characters_of(inner)} - {""}:
                    lines.add(before + piece * (LENGTH // len(piece)))
                    lines.add((before + piece) * (LENGTH // len(before + piece)))
            before += unit * least
        elif op is ops.BRANCH:
            before, *_ = [examples(branch, before, lines) for branch in value[1]]
        elif op in (ops.SUBPATTERN, ops.ATOMIC_GROUP):
            before = examples(value[-1] if op is ops.SUBPATTERN else value, before, lines)
        elif op in (ops.ASSERT, ops.ASSERT_NOT):
            examples(value[1], before, lines)
        else:
            before += "".join(characters_of([(op, value)])[:1])
    return before


def characters_of(nodes):
    op, value = nodes[0]
    if op is ops.LITERAL:
        return [chr(value)]
    if op not in (ops.IN, ops.NOT_LITERAL, ops.ANY):
        return []
    one = re._compiler.compile(_parser.SubPattern(_parser.State(), [(op, value)]))
    return [character for character in "a1 A.-_/\t\x80" if one.match(character)][:4]


def is_linear(pattern, anchored):
    def give_up(*_):
        raise TimeoutError

    compiled, lines = re.compile(pattern), set()
    examples(_parser.parse(pattern), "", lines)
    before = signal.signal(signal.SIGVTALRM, give_up)
    try:
        for line in lines:
            signal.setitimer(signal.ITIMER_VIRTUAL, HANG_S)
            compiled.fullmatch(line + "\n\0") if anchored else compiled.findall(line + "\n\0")
    except TimeoutError:
        return False
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
    return True


def test_every_pattern_is_linear():
    patterns = all_patterns()
    assert len(patterns) > 300
    assert [pattern for pattern, anchored in patterns if not is_linear(pattern, anchored)] == []


@pytest.mark.parametrize("pattern", [r"(?:\w+?\.)+Error", r"(a+)+$", r"key=.*;"])
def test_the_check_catches_the_usual_mistakes(monkeypatch, pattern):
    monkeypatch.setitem(globals(), "HANG_S", 0.2)
    assert not is_linear(pattern, anchored=False)
