"""What a SQLite store remembers between its transactions is always what the database has."""

import random

import pytest
from slots import inspected, meta, update

NAMES = list("ABCDEF")


def stored(store):
    """The live rows by their prefixes, and the metas, through slots that remember nothing."""
    return ({row["prefix"]: row for row in store.rows_list(limit=99).rows},
            store.metas_list(kind="k", limit=99).metas)


def assert_finds_what_is_stored(store):
    found = store.rows_find(prefixes=NAMES, metas=[meta("k", name) for name in NAMES])
    assert ({row["prefix"]: row for row in found.rows}, found.metas) == stored(store)


def change_something(store, chance):
    rows, metas = stored(store)
    name, other = chance.sample(NAMES, 2)
    if chance.random() < 0.4:
        version = next((found[3] for found in metas if found[1] == name), 0)
        value = chance.choice([None, "", str(chance.random())])
        store.metas_put(metas=[meta("k", name, value, version)])
    elif name not in rows:
        store.rows_insert(prefixes=[name])
    else:
        edits = [{"deleted": True}, *([] if other in rows else [{"prefix": other}])]
        edit = {"edited": True, **chance.choice(edits)} if chance.random() < 0.3 else {}
        store.rows_update(rows=[{**rows[name], "sequence": chance.randrange(99),
                                 "by": chance.choice([None, "ann", "bo"]), **edit}])


@pytest.mark.parametrize("seed", range(3))
def test_it_follows_commits_and_rollbacks_of_its_own_and_of_others(sqlite, seed):
    chance = random.Random(seed)
    with inspected(sqlite) as ours, inspected(sqlite) as theirs:
        for _ in range(100):
            store = ours if chance.random() < 0.8 else theirs
            store.begin()
            for _ in range(chance.randrange(4)):
                if chance.random() < 0.7:
                    assert_finds_what_is_stored(store)
                change_something(store, chance)
            assert_finds_what_is_stored(store)
            store.commit() if chance.random() < 0.7 else store.rollback()


def test_it_follows_what_a_trigger_writes(sqlite):
    with inspected(sqlite) as store:
        sqlite.sql("CREATE TRIGGER skip AFTER UPDATE ON mdm_sequence BEGIN"
                   " UPDATE mdm_sequence SET sequence = sequence + 10; END")
        with store.writing():
            store.rows_insert(prefixes=["A", "B"])
            assert_finds_what_is_stored(store)
            store.rows_update(rows=[update(1, 1)])
        with store.writing():
            assert [row["sequence"] for row in store.rows_find(prefixes=NAMES).rows] == [11, 10]


def test_it_forgets_a_meta_that_has_become_too_long_to_remember(sqlite):
    with inspected(sqlite) as store, store.writing():
        for version, value in enumerate(["short", "long" * 100_000, "short again"]):
            store.metas_put(metas=[meta("k", "A", value, version)])
            assert_finds_what_is_stored(store)


def test_it_finds_more_than_it_can_remember(sqlite):
    metas = [meta("k", str(number), f"{number:1000}") for number in range(4000)]
    with inspected(sqlite) as store, store.writing():
        store.metas_put(metas=metas)
        assert [found[2] for found in store.rows_find(metas=metas).metas] \
            == [each["value"] for each in metas]
