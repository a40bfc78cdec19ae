"""Runs the board's rules, and stands in for what only a live board can answer."""

from jetbench.board import read_board
from jetbench.board.root import Disk, FolderRoot
from jetbench.rules.engine import all_rules, judge
from tests.support.records import record_from
from tests.support.schema import well_typed


class AsIfLive(FolderRoot):
    """A folder, with the command output, permissions and free space of a running board."""

    whole = True

    def __init__(self, folder, outputs=None, denied=(), free_mib=50000):
        super().__init__(str(folder.path))
        self.outputs, self.denied, self.free_mib = outputs or {}, denied, free_mib
        self.commands_run = []

    def run(self, argv):
        self.commands_run.append(argv[0])
        return self.outputs.get(argv[0])

    def may_write(self, path):
        return path not in self.denied

    def disk(self, path):
        return Disk(60000 * 2**20, self.free_mib * 2**20)


class Checked:
    """The outcomes of the board's rules, each by id."""

    def __init__(self, root, command="doctor"):
        ids = [rule.id for rule in all_rules() if ".board." in rule.check.__module__]
        self.facts = read_board(root)
        well_typed(record_from("doctor", board=self.facts).to_dict())
        record = judge(record_from(command, board=self.facts), only=ids)
        self.found = {finding.id: finding for finding in record.findings}
        self.alarms = {f.id for f in record.findings if f.severity in ("error", "warning")}
        self.passed = dict(record.passed)
        self.unchecked = dict(record.unchecked)
