import pytest

from tests.released.frozen import frozen_json, lost_keys

KEYS = frozen_json("keys.json")
SLOW = ("fix-apply", "tune-power-modes", "inspect", "infer-keras", "infer-tuned", "tune")


@pytest.mark.parametrize(
    "scene", [pytest.param(s, marks=pytest.mark.once) if s in SLOW else s for s in KEYS]
)
def test_a_command_keeps_every_key_and_its_type(scenes, scene):
    assert lost_keys(KEYS[scene], scenes.play(scene).record) == []


def test_a_lost_key_or_a_changed_type_is_noticed_and_a_new_key_is_not():
    released = {"results": [{"batch": 0, "model": "", "device": None}]}
    today = {"results": [{"batch": "1", "device": "gpu", "new": 1}]}
    assert lost_keys(released, today) == ["results.[].batch: number", "results.[].model: str"]
