from __future__ import annotations

from typing import Any

from ._native import Builder


class DelegateMappingBuilder(Builder):
    """Maps a delegate's identifiers to debug handles, in place of ExecuTorch's class of this name.

    With `generated_identifiers`, entries are numbered from 0; otherwise each needs an identifier.
    """

    def get_entries(self) -> list[dict[str, Any]]:
        """The `entries` of a map, with the ops and sources that the mapping lacks."""
        entries = []
        for position, (identifier, handles) in enumerate(self._whole_mapping().items()):
            op, source = self._remark(position)
            entry: dict[str, Any] = {"handles": list(handles)} if handles else {"source": source}
            entries.append({"id": identifier, **entry, **({"op": op} if op else {})})
        return entries

    # These two let a builder be copied and pickled, as ExecuTorch's can be.
    def __getstate__(self) -> tuple[Any, ...]:
        return self._generated_identifiers, self.get_entries(), vars(self)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        generated, entries, attributes = state
        if isinstance(entries, dict):  # as dhmap 0.1 pickled it
            entries = [{"id": key, "handles": handles} for key, handles in entries.items()]
        Builder.__init__(self, generated)
        for entry in entries:
            Builder.insert_delegate_mapping_entry(
                self,
                handles=entry.get("handles"),
                identifier=None if generated else entry["id"],
                op=entry.get("op"),
                source=entry.get("source"),
            )
        vars(self).update(attributes)
