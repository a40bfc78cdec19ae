"""A mypy plugin. mypy refuses `board["l4x"]`, but not `board.get("l4x")` nor `"l4x" in board`."""

from mypy.nodes import StrExpr
from mypy.plugin import Plugin
from mypy.plugins.default import DefaultPlugin
from mypy.types import TypedDictType, get_proper_type


class KnownKeys(Plugin):
    def __init__(self, options):
        super().__init__(options)
        self._usual = DefaultPlugin(options)

    def get_method_hook(self, fullname):
        if not fullname.endswith(("TypedDict.get", "Mapping.get", ".__contains__")):
            return None
        usual = self._usual.get_method_hook(fullname)

        def check(call):
            table, key = get_proper_type(call.type), call.args[0][0]
            is_checkable = isinstance(table, TypedDictType) and isinstance(key, StrExpr)
            if is_checkable and key.value not in table.items:
                # mypy holds back what `in` reports, to try iteration instead.
                errors = call.api.msg.errors
                watchers, errors._watchers = errors._watchers, []
                call.api.msg.typeddict_key_not_found(table, key.value, call.context)
                errors._watchers = watchers
            return usual(call) if usual else call.default_return_type

        return check


def plugin(version):
    return KnownKeys
