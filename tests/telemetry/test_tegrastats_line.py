import random

import pytest

from jetbench.telemetry.tegrastats_line import parse_line

LINE = (
    "01-02-2025 03:04:05 RAM 2100/7620MB (lfb 9x4MB) SWAP 12/3810MB (cached 0MB) "
    "CPU [10%@1510,30%@729,off,off] EMC_FREQ 4%@2133 GR3D_FREQ 57%@[624,0] NVDEC off APE 200 "
    "cpu@51.5C cv0@-256C PMIC@100C gpu@53.25C/60C iwlwifi_1@70C "
    "VDD_IN 7300mW/6000mW/9000mW NC 0mW/0mW VDD_SOC 1500mW/1400mW/1600mW"
)

# GPU load, GPU clock, total power and the hottest real sensor, in each capture's first line.
CAPTURES = {
    "agx-orin-r35-nonroot": (0, None, None, 44.437),
    "agx-orin-r35-root-gr3d2": (0, 0, 2399 + 400 + 4032, 42.593),
    "agx-orin-r36-nonroot-no-gpu-temp": (0, None, 1995 + 2524, 43.343),
    "agx-orin-r36-root-gpu-active": (31, 305, 3188 + 2390 + 4614, 50.281),
    "agx-orin-r36-root-idle": (0, 305, 2801 + 400 + 4536, 47.687),
    "agx-orin-r36.4.4-root-gpu-railgated": (0, 0, 2412 + 1607 + 4707, 52.562),
    "agx-orin-r39.2.0-root": (12, 1300, 5139 + 3268 + 5500, 52.968),
    "agx-xavier-r32-root-idle": (0, 318, 311 + 932 + 621 + 1482, 40),
    "agx-xavier-r35-root-idle": (0, 318, 466 + 933 + 310 + 2363, 31.75),
    "nano-r32-nonroot-loaded": (0, None, None, 35.5),
    "nano-r32-root-idle": (0, 76, 920, 29.5),
    "nano-r32-root-loaded": (99, 153, 2288, 30),
    "nano-r32-root-pmic100": (0, 76, 1022, 39.5),
    "orin-nano-super-r39.2.1-root-idle": (0, 305, 3582, 46.843),
    "orin-nx-r35-root-idle": (0, 611, 5299, 48.875),
    "thor-r38-nonroot-idle": (None, None, 16802, 31.218),
    "thor-r38.4.0-root-idle": (None, 0, None, 34.5),
    "thor-r39.2.0-root": (None, 314, None, 35.906),
    "tx2-4gb-r32.6-nonroot": (0, None, None, 50.5),
    "tx2-r28-nonroot-no-gr3d": (None, None, 3624, 41),
    "tx2-r32-nonroot": (0, None, 1840, 34.5),
    "tx2-r32-root-idle": (0, 624, 3056, 37.5),
    "tx2-unknown-root-no-percent": (None, 0, 3566, 29.5),
    "xavier-nx-r32-root-gpu-active": (62, 306, 4067, 43.5),
    "xavier-nx-r35-cpu-loaded": (22, None, 5542, 40),
    "xavier-nx-r35-gpu-loaded": (99, None, 9315, 41),
}


def test_a_line_gives_present_values_of_online_cores_and_real_sensors():
    sample = parse_line(LINE)
    assert sample.metrics() == {
        "gpu_load_pct": 57,
        "gpu_clock_mhz": 624,
        "cpu_load_pct": 20,
        "cpu_clock_mhz": (1510 + 729) / 2,
        "emc_clock_mhz": 2133,
        "ram_used_mib": 2100,
        "power_mw": 7300,
        "max_temp_c": 53.25,
    }
    assert sample.rails_mw == {"VDD_IN": 7300, "VDD_SOC": 1500}
    assert (sample.swap_used_mib, sample.swap_total_mib, sample.ram_total_mib) == (12, 3810, 7620)


@pytest.mark.parametrize("name", sorted(CAPTURES))
def test_real_captures_give_the_right_values(field_data, name):
    lines = (field_data / "captures" / "tegrastats" / f"{name}.txt").read_text().splitlines()
    samples = [parse_line(line) for line in lines]
    first = samples[0]
    seen = (first.gpu_load_pct, first.gpu_clock_mhz, first.power_mw, first.max_temp_c)
    assert seen == CAPTURES[name]
    assert all(set(sample.metrics()) == set(first.metrics()) for sample in samples)


@pytest.mark.parametrize("text", ["", "RAM 1/2MB", "IRAM 0/252kB CPU [1%@102]", "CPU [1%@102]"])
def test_other_text_is_no_sample(text):
    assert parse_line(text) is None


def test_a_line_cut_anywhere_gives_no_wrong_value():
    whole = parse_line(LINE).metrics()
    for length in range(len(LINE)):
        sample = parse_line(LINE[:length])
        if sample:
            figures = sample.metrics()
            assert figures.pop("max_temp_c", 51.5) in (51.5, 53.25)
            assert figures.items() <= whole.items()


def test_damaged_lines_never_raise():
    generator = random.Random(4)
    for _ in range(2000):
        letters = list(LINE)
        for _ in range(generator.randint(1, 8)):
            letters[generator.randrange(len(letters))] = generator.choice("0,@%[]/ .C-")
        sample = parse_line("".join(letters))
        assert sample is None or all(value > -100 for value in sample.metrics().values())
