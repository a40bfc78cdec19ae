import random

import pytest
from packaging.specifiers import SpecifierSet  # pytest brings it.

from jetbench.stack.versions import exceeds, numbers, requirements, satisfies


def random_version(generator, shortest=1):
    length = generator.randint(shortest, 3)
    return ".".join(str(generator.choice([0, 1, 2, 9, 10])) for _ in range(length))


def random_specifier(generator):
    def clause():
        sign = generator.choice(["<", "<=", "==", "!=", ">=", ">", "~="])
        wildcard = ".*" if sign in ("==", "!=") and generator.random() < 0.4 else ""
        return sign + random_version(generator, 2 if sign == "~=" else 1) + wildcard

    return ",".join(clause() for _ in range(generator.randint(0, 3)))


@pytest.mark.parametrize(
    "text, expected",
    [
        ("2.7.0+nv22.1", (2, 7, 0)),
        ("2.5.0.dev2021032900", (2, 5, 0)),
        ("2.16.0rc0", (2, 16, 0)),
        ("unknown", ()),
        (None, ()),
    ],
)
def test_release_numbers_are_read_from_the_front(text, expected):
    assert numbers(text) == expected


def test_ranges_agree_with_the_packaging_library():
    generator = random.Random(1)
    for _ in range(3000):
        version, specifier = random_version(generator, 3), random_specifier(generator)
        assert satisfies(version, specifier) == (version in SpecifierSet(specifier))
        assert not (satisfies(version, specifier) and exceeds(version, specifier))


@pytest.mark.parametrize(
    "version, above", [("3.19.6", False), ("4.21.1", False), ("4.25.3", False), ("5.0.0", True)]
)
def test_only_a_version_past_the_ceiling_exceeds_a_range(version, above):
    assert exceeds(version, "!=4.21.1,<5.0.0dev,>=3.20.3") == above


def test_every_spelling_of_a_requirement_gives_the_same_range():
    generator = random.Random(2)
    for _ in range(500):
        specifier = random_specifier(generator)
        spaced = specifier.replace(",", generator.choice([",", ", "]))
        line = generator.choice(["{}{}", "{} {}", "{} ({})"]).format("Ml-Dtypes", spaced)
        assert requirements([line], "3.8.10") == {"ml_dtypes": specifier}


@pytest.mark.parametrize(
    "python, wanted", [("3.9.1", ">=1.23.5"), ("3.11.7", ">=1.23.5"), ("3.12.1", ">=1.26")]
)
def test_markers_choose_the_line_for_this_python(python, wanted):
    lines = [
        'numpy >=1.23.5 ; python_version <= "3.11"',
        "numpy (>=1.26) ; python_version >= '3.12'",
        'numpy ==0 ; (sys_platform != "win32" or python_version < "3.13") and extra == "x"',
    ]
    assert requirements(lines, python) == {"numpy": wanted}


def test_scrambled_lines_give_only_ranges_that_can_be_tested():
    generator = random.Random(3)
    pieces = [*"<>=!~,;.*() '\"", "~=", "1", "20", "numpy", "python_version", " and ", "٣", "²"]
    for _ in range(3000):
        line = "".join(generator.choices(pieces, k=generator.randint(0, 12)))
        for specifier in requirements([line], "3.8.10").values():
            assert not (satisfies("1.2", specifier) and exceeds("1.2", specifier))
