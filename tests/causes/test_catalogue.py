import subprocess
import sys

from jetbench.causes import catalogue
from jetbench.record import SEVERITIES
from tests.support.cli import CHECKOUT


def test_every_cause_is_complete_and_leads_only_to_other_known_causes():
    for cause in catalogue().values():
        assert cause.severity in SEVERITIES and cause.title and cause.explanation and cause.fix
        assert set(cause.leads_to) <= set(catalogue()) - {cause.id}, cause.id


def test_the_page_of_causes_is_current(tmp_path):
    fresh = tmp_path / "causes.md"
    script = CHECKOUT / "scripts" / "write-causes-page"
    subprocess.run([sys.executable, str(script), str(fresh)], check=True)
    committed = (CHECKOUT / "docs" / "causes.md").read_bytes()
    is_current = committed == fresh.read_bytes()  # pytest would spend minutes on their diff.
    assert is_current, "run scripts/write-causes-page"
