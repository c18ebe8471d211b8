# mypy: ignore-errors
"""The builder's accepted forms and results. `make interop` compares it with ExecuTorch's."""

import collections
import copy
import enum
import inspect
import pickle
import random
import re
import unittest
from types import SimpleNamespace

import dhmap
from dhmap import DelegateMappingBuilder, Status
from harness import TESTS, main


def node(handle):
    return SimpleNamespace(meta={"debug_handle": handle})


def handles_of(**source):
    builder = DelegateMappingBuilder(generated_identifiers=True)
    builder.insert_delegate_mapping_entry(**source)
    return builder.get_delegate_mapping()[0]


class Forms(unittest.TestCase):
    def test_handles_are_sorted_and_unique(self):
        self.assertEqual(handles_of(handles=0), (0,))
        self.assertEqual(handles_of(handles=[3, None, 1, 3]), (1, 3))
        self.assertEqual(handles_of(handles=(2**32 - 2, 2)), (2, 2**32 - 2))
        self.assertEqual(handles_of(handles=list(range(999, -1, -1))), tuple(range(1000)))

    def test_nodes_without_a_handle_are_skipped(self):
        self.assertEqual(handles_of(nodes=node(4)), (4,))
        nodes = [node(2), node(None), SimpleNamespace(meta={}), node(1), node(2)]
        self.assertEqual(handles_of(nodes=nodes), (1, 2))

    def test_meta_is_any_mapping(self):
        class Subscript:
            def __init__(self, **items):
                self.items = items

            def __getitem__(self, key):
                return self.items[key]

        lazy = collections.defaultdict(int)
        metas = [lazy, Subscript(), Subscript(debug_handle=5), collections.UserDict(debug_handle=6)]
        self.assertEqual(handles_of(nodes=[SimpleNamespace(meta=meta) for meta in metas]), (5, 6))
        self.assertEqual(lazy, {})

    def test_integers_of_other_types(self):
        level = enum.IntEnum("Level", "LOW HIGH")
        builder = DelegateMappingBuilder()
        self.assertIs(
            builder.insert_delegate_mapping_entry(None, level.LOW, level.HIGH), level.HIGH
        )
        self.assertEqual(builder.get_delegate_mapping(), {2: (1,)})

    def test_identifiers_keep_their_type_and_order(self):
        builder = DelegateMappingBuilder()
        identifiers = [22, "22", 0, "", -(2**53 - 1), "größe 🙂", 1]
        for handle, identifier in enumerate(identifiers):
            made = builder.insert_delegate_mapping_entry(handles=handle, identifier=identifier)
            self.assertEqual(made, identifier)
        wanted = [(identifier, (handle,)) for handle, identifier in enumerate(identifiers)]
        self.assertEqual(list(builder.get_delegate_mapping().items()), wanted)

    def test_signature(self):
        signature = inspect.signature(DelegateMappingBuilder().insert_delegate_mapping_entry)
        self.assertEqual(
            str(signature), "(nodes=None, handles=None, identifier=None, *, op=None, source=None)"
        )


class State(unittest.TestCase):
    def test_each_refusal_has_its_status_and_changes_nothing(self):
        for generated, call, status in [
            (True, {"handles": 1, "identifier": 7}, Status.ID_FORBIDDEN),
            (False, {"handles": 1}, Status.ID_REQUIRED),
            (False, {"handles": 1, "identifier": 0}, Status.ID_DUPLICATE),
            (True, {"nodes": [], "handles": 1}, Status.NODES_AND_HANDLES),
            (True, {}, Status.NO_SOURCE),
            (True, {"nodes": [node(1), None]}, Status.NULL_NODE),
            (True, {"nodes": []}, Status.NO_HANDLES),
            (True, {"handles": [None]}, Status.NO_HANDLES),
            (False, {"nodes": node(None), "identifier": 1}, Status.NO_HANDLES),
        ]:
            with self.subTest(call):
                builder = DelegateMappingBuilder(generated)
                builder.insert_delegate_mapping_entry(None, 8, None if generated else 0)
                with self.assertRaises(dhmap.ArgumentError) as caught:
                    builder.insert_delegate_mapping_entry(**call)
                self.assertIs(caught.exception.status, status)
                builder.insert_delegate_mapping_entry(None, 9, None if generated else 1)
                self.assertEqual(builder.get_delegate_mapping(), {0: (8,), 1: (9,)})

    def test_random_calls_match_a_dict(self):
        chance = random.Random(4)
        builder, wanted = DelegateMappingBuilder(), {}
        for _ in range(3000):
            identifier = chance.choice([int, str])(chance.randrange(-5, 900))
            handles = chance.choices([None, *range(60)], k=chance.choice([0, 1, 2, 32, 33]))
            kept = tuple(sorted(set(handles) - {None}))
            if kept and identifier not in wanted:
                wanted[identifier] = kept
                builder.insert_delegate_mapping_entry(None, handles, identifier)
            else:
                with self.assertRaises(dhmap.Error):
                    builder.insert_delegate_mapping_entry(None, handles, identifier)
        self.assertEqual(list(builder.get_delegate_mapping().items()), list(wanted.items()))

    def test_copies_are_independent(self):
        builder = DelegateMappingBuilder(generated_identifiers=True)
        builder.insert_delegate_mapping_entry(handles=[2, 1])
        builder.note = "mine"
        for other in (copy.deepcopy(builder), pickle.loads(pickle.dumps(builder))):
            self.assertEqual(other.insert_delegate_mapping_entry(handles=3), 1)
            self.assertEqual(other.get_delegate_mapping(), {0: (1, 2), 1: (3,)})
            self.assertEqual(other.note, "mine")
        self.assertEqual(builder.get_delegate_mapping(), {0: (1, 2)})

    def test_a_subclass_takes_its_own_arguments(self):
        class Named(DelegateMappingBuilder):
            def __init__(self, name, size):
                super().__init__(generated_identifiers=True)
                self.name = name * size

        self.assertEqual(Named("a", size=2).insert_delegate_mapping_entry(handles=1), 0)

    def test_statuses_are_those_of_the_header(self):
        header = (TESTS.parent / "include/dhmap/error.h").read_text()
        declared = {name: int(n) for name, n in re.findall(r"DHM_ERROR_(\w+) = (\d+)", header)}
        self.assertEqual({status.name: status.value for status in Status}, declared)


if __name__ == "__main__":
    main()
