"""Every driver keeps what driver.h says of metas, keys, scopes and the ledger."""

import random

import pytest
from slots import entry, insert_as_1_0, inspected, meta, update

MAX = 2**63 - 1
AWKWARD = "it's \"a\\b\" {NULL}, ? $1 订单 😀 "


@pytest.fixture
def store(database):
    with inspected(database) as store:
        yield store


def listed(store, kind, **bounds):
    return store.metas_list(kind=kind, **{"limit": 5000, **bounds}).metas


def test_metas_come_back_exactly_and_in_order(store):
    names = ["", "\x1ft\x1fa", "A", "a", "a ", AWKWARD, "é" * 255]
    with store.writing():
        store.metas_put(metas=[meta("series", name, AWKWARD + name) for name in reversed(names)]
                        + [meta("long", "a", "x" * 1_000_000), meta("empty", "a", "")])
    assert listed(store, "series") == [["series", name, AWKWARD + name, 1] for name in names]
    assert [found[1] for found in listed(store, "series", after="A", below=AWKWARD)] == ["a", "a "]
    assert [found[1] for found in listed(store, "series", after="", limit=2)] == names[1:3]
    found = store.rows_find(prefixes=["A"], metas=[meta("long", "a"), meta("empty", "a")]).metas
    assert sorted(len(value) for _, _, value, _ in found) == [0, 1_000_000]


def test_metas_are_listed_on_through_later_kinds(store):
    pairs = [[kind, name] for kind in ("B", "a", "ab", "b") for name in ("", "m", "z")]
    with store.writing():
        store.metas_put(metas=[meta(kind, name, "") for kind, name in reversed(pairs)])

    def onwards(kind, **bounds):
        return [found[:2] for found in listed(store, kind, later_kinds=True, **bounds)]
    assert onwards("") == pairs
    assert onwards("aa") == pairs[6:]
    for place, (kind, name) in enumerate(pairs):
        assert onwards(kind, after=name, limit=4) == pairs[place + 1:place + 5]


def test_keys_are_replaced_listed_and_expired(store):
    keys = [["\tinvoice", "a", MAX], ["A", AWKWARD, 10], ["A", "k", 20], ["B", "a", 30]]
    with store.writing():
        store.keys_put(keys=[[scope, key, 1] for scope, key, _ in keys])
        store.keys_put(keys=[[*key, True] for key in keys])
    assert sorted(store.keys_find(keys=[*keys[:2], ["B", "k", 0]]).keys) == keys[:2]
    assert store.keys_list(keys=keys[1:2], limit=9).keys == keys[2:]
    store.keys_expire(now=MAX, limit=2)
    assert store.keys_list(limit=9).keys == [keys[0], keys[3]]


def test_a_known_key_among_many_new_ones_is_replaced(store):
    keys = [["A", f"k{number:02}", 5] for number in range(30)]
    with store.writing():
        store.keys_put(keys=[["A", "k12", 1]])
        store.keys_put(keys=[[*key, key[1] == "k12"] for key in keys])
    assert store.keys_list(limit=99).keys == keys


def test_a_key_is_never_replaced_unawares(store):
    with store.writing():
        store.keys_put(keys=[["A", "k12", 1]])
    store.begin()
    keys = [["A", f"k{number:02}", 5] for number in range(30)]
    assert (store.attempt("keys_put", keys=keys).outcome != "done"
            or store.attempt("commit").outcome != "done")
    store.rollback()
    assert store.keys_list(limit=99).keys == [["A", "k12", 1]]


@pytest.mark.parametrize("odd", ["", "\x01", "\x02", "a\x01\x02b", "NULL", AWKWARD])
def test_texts_that_travel_together_stay_apart(store, odd):
    texts = [odd, "plain", None, odd]
    with store.writing():
        store.metas_put(metas=[meta("k", odd, odd), meta("k", "plain", "")])
        store.ledger_append(entries=[entry("draw", number, number, ref=text, key=odd)
                                     for number, text in enumerate(texts, 1)])
        store.ledger_append(entries=[entry("void", 1, 1)] * 3)
        found = store.rows_find(metas=[meta("k", odd), meta("k", "absent"), meta("k", "plain")])
    assert sorted(found.metas) == sorted([["k", odd, odd, 1], ["k", "plain", "", 1]])
    entries = store.ledger_list(prefix="A", ascending=True, limit=9).entries
    assert [(each["ref"], each["key"]) for each in entries] \
        == [(text, odd) for text in texts] + [(None, None)] * 3


@pytest.mark.parametrize("numbers", [[7, 8, 9], [7, 9, 8], [7, 7, 7], [MAX - 1, MAX],
                                     [MAX, -MAX - 1], [-MAX - 1] * 2])
def test_numbers_that_travel_together_come_back_exactly(store, numbers):
    keys = [["A", f"k{place}", number] for place, number in enumerate(numbers)]
    with store.writing():
        store.keys_put(keys=keys)
    assert store.keys_list(limit=9).keys == keys


def test_each_of_many_updates_reaches_its_own_row_in_any_order(store):
    ids = [3, 5, 1, 2, 4]
    with store.writing():
        store.rows_insert(prefixes=[f"P{number}" for number in sorted(ids)])
        store.ledger_append(entries=[entry("draw", ten, ten + 9) for ten in range(10, 60, 10)])
    with store.writing():
        store.rows_update(rows=[update(each, 7 * each, prefix=f"P{each}") for each in ids])
        store.ledger_settle(entries=[entry("draw", 0, 0, id=each, open=each) for each in ids])
    assert [row["sequence"] for row in store.rows_list(ascending=True, limit=9).rows] \
        == [7, 14, 21, 28, 35]
    entries = store.ledger_list(prefix="A", ascending=True, limit=9).entries
    assert [each["open"] for each in entries] == [1, 2, 3, 4, 5]


def put_and_commit(store, *records):
    """The outcome, whichever call reports it."""
    store.begin()
    store.rows_insert(prefixes=[f"ROW{random.random()}"])
    outcome = store.attempt("metas_put", metas=records).outcome
    if outcome == "done":
        outcome = store.attempt("commit").outcome
    store.rollback()
    return outcome


def test_a_put_needs_the_version_that_was_read(store):
    steps = [("one", 0, "done"), ("again", 0, "conflict"), ("two", 1, "done"), ("three", 2, "done"),
             ("stale", 2, "conflict"), (None, 2, "conflict"), (None, 0, "conflict"),
             (None, 3, "done"), ("gone", 3, "conflict"), (None, 0, "done"), ("new", 0, "done")]
    assert [put_and_commit(store, meta("k", "n", value, read)) for value, read, _ in steps] \
        == [outcome for _, _, outcome in steps]
    assert listed(store, "k") == [["k", "n", "new", 1]]
    assert store.rows_list(limit=1, count=True).total == 6, "a conflict commits nothing else either"


def test_one_wrong_version_fails_a_put_of_many(store):
    def many(value, read_version, numbers=range(5)):
        return [meta("k", str(number), value, read_version) for number in numbers]
    assert put_and_commit(store, *many("old", 0, [2])) == "done"
    assert put_and_commit(store, *many("new", 0)) == "conflict"
    assert put_and_commit(store, *many("new", 0, [0, 1, 3, 4]), *many("new", 1, [2])) == "done"
    assert put_and_commit(store, *many(None, 1)) == "conflict"
    assert put_and_commit(store, *many(None, 1, [0, 1]), meta("other", "3", None, 1)) == "conflict"
    assert put_and_commit(store, *many(None, 1, [0, 1, 3])) == "done"
    assert listed(store, "k") == [["k", "2", "new", 2], ["k", "4", "new", 1]]


def test_a_put_is_seen_by_its_transaction_and_undone_with_it(store):
    with store.writing():
        store.rows_insert(prefixes=["A"])
        store.metas_put(metas=[meta("k", "n", "1")])
    for version in (1, 2):
        with store.writing():
            store.metas_put(metas=[meta("k", "n", str(version + 1), version)])
            assert store.rows_update(rows=[update(1, version, version - 1)]).written == 1
            assert listed(store, "k") == [["k", "n", str(version + 1), version + 1]]
    for reads_first in (True, False):
        store.begin()
        if reads_first:
            store.rows_find(prefixes=["A"])
        store.metas_put(metas=[meta("k", "n", "undone", 3)])
        store.rollback()
        assert listed(store, "k") == [["k", "n", "3", 3]]


@pytest.mark.parametrize("count", [1, 1100])
def test_rows_metas_keys_and_ends_are_found_together(store, count):
    names = [f"P{number}" for number in range(count)]
    with store.writing():
        store.rows_insert(prefixes=[*names, "other"])
        store.metas_put(metas=[meta("row", name, name) for name in [*names, "other"]])
        store.keys_put(keys=[[name, "k", 7] for name in [*names, "other"]])
        store.ledger_append(entries=[entry("draw", 1, top, name, hash=name)
                                     for top, name in enumerate(names, 1)])
    keys = [[name, "k", 7] for name in names]
    wanted = [meta("absent", "P0"), *(meta("row", name) for name in names), meta("row", "absent")]

    def search():
        for rows, expected in (({"prefixes": names}, names), ({"id": 1}, ["P0"]), ({}, []),
                               ({"prefixes": ["absent"]}, [])):
            found = store.rows_find(metas=wanted, keys=[["P0", "absent", 0], *keys],
                                    ends=["absent", *names], **rows)
            assert sorted(found.keys) == sorted(keys)
            assert found.ends == [[-1, ""], *map(list, enumerate(names, 1))]
            assert sorted(row["prefix"] for row in found.rows) == sorted(expected)
            assert sorted(found.metas) == sorted(["row", name, name, 1] for name in names)
    search()
    with store.writing():
        search()


def test_a_read_between_transactions_is_fresh_and_locks_nothing(store, database):
    with store.writing():
        store.rows_insert(prefixes=["A"])
    for counter in (5, 6):
        store.rows_find(prefixes=["A"])
        database.sql(f"UPDATE mdm_sequence SET sequence = {counter}")
        assert store.rows_find(prefixes=["A"]).rows[0]["sequence"] == counter


def test_a_scope_selects_one_tenant(store):
    scope = "\x1fré_x\x1f"
    with store.writing():
        store.rows_insert(prefixes=[scope + "INV", "INV", "\x1fré_xy\x1fINV", scope + "😀", "X",
                                    "\x1fréax\x1fINV", scope + "ORDX"])

    def ids(**filters):
        found = store.rows_list(limit=10, count=True, **filters)
        assert found.total == len(found.rows)
        return [row["id"] for row in found.rows]
    assert ids() == [7, 6, 5, 4, 3, 2, 1]
    assert ids(scope="") == [5, 2]
    assert ids(scope=scope) == [7, 4, 1]
    assert ids(scope=scope, ascending=True, after=1) == [4, 7]
    assert ids(scope=scope, prefix_has="x") == [7]
    assert ids(scope=scope, prefix_glob="IN?") == [1]
    assert ids(scope="", prefix_glob="IN?") == [2]


def random_ledger(chance, prefix):
    entries, top = [], 0
    for _ in range(150):
        kind = chance.choice(["draw"] * 4 + ["jump", "void", "confirm", "rewind", "limit"])
        span = chance.choice([0, 0, 1, 9, 10, 99, 100, 10**chance.randrange(14) - 1])
        first = top + 1 if kind in ("draw", "jump") else chance.randint(1, top + 1)
        first, last = (0, 0) if kind == "limit" else (first, first + span)
        top = last if kind in ("draw", "jump") else top
        entries.append(entry(
            kind, first, last, prefix, key=chance.choice([None, "k", AWKWARD]),
            date=chance.choice([None, "2026-02-28", "2026-03-02"]),
            ref=chance.choice([None, AWKWARD]),
            hash=chance.choice([None, f"{chance.getrandbits(256):064x}"]),
            open=chance.choice([0, span + 1]) if kind == "draw" else 0))
    return entries + [entry("jump", top + 1, MAX, prefix)]


def passes(item, prefix=None, key=None, first=0, last=0, kind=None, since="", until="9",
           open=False, after=0):
    return (prefix in (None, item["prefix"]) and kind in (None, item["kind"]) and item["id"] > after
            and (not key or item["key"] == key and (first or not item["hash"]))
            and (not first or item["first"] <= last and item["last"] >= first)
            and since <= (item["date"] or item["time"][:10]) <= until
            and (not open or item["open"] > 0))


def random_filter(chance, entries):
    near = chance.choice(entries)[chance.choice(["first", "last"])] + chance.randint(-1, 1)
    first = min(max(near, 1), MAX)
    choices = [{"first": first, "last": min(first + chance.choice([0, 0, 5, 10**6]), MAX)},
               {"key": chance.choice(["k", AWKWARD])}, {"kind": chance.choice(entries)["kind"]},
               {"since": "2026-03-01"}, {"until": "2026-03-01"}, {"open": True}, {"after": 100}]
    chosen = chance.sample(choices, chance.randrange(3)) + choices[:chance.randrange(2)]
    return {"prefix": "A", **{name: value for each in chosen for name, value in each.items()}}


def test_the_ledger_lists_what_a_model_does(store):
    chance = random.Random(1)
    entries = random_ledger(chance, "A") + random_ledger(chance, AWKWARD)
    chance.shuffle(entries)
    with store.writing():
        store.ledger_append(entries=entries)
    ids = [item["id"] for item in store.ledger_list(ascending=True, limit=1000).entries]
    entries = [{**item, "id": number} for item, number in zip(entries, ids, strict=True)]
    settled = [item for item in entries if item["kind"] == "draw"][::3]
    for item in settled:
        item["open"] = chance.randrange(2)
    with store.writing():
        store.ledger_settle(entries=settled[:1])
        store.ledger_settle(entries=settled[1:])
    assert store.ledger_list(ascending=True, limit=1000).entries == entries

    for _ in range(300):
        filters = random_filter(chance, entries)
        ascending, offset = chance.random() < 0.5, chance.choice([0, 0, 1, 30, 500])
        expected = [item for item in entries if passes(item, **filters)][::1 if ascending else -1]
        store.begin(snapshot=chance.random() < 0.5)
        found = store.ledger_list(**filters, ascending=ascending, offset=offset, limit=20,
                                  count=True)
        store.rollback()
        assert found.entries == expected[offset:offset + 20], filters
        assert found.total == len(expected), filters

    read, below = [], {"last": MAX, "id": MAX}
    while page := store.ledger_list(prefix="A", below=below, limit=7).entries:
        read, below = read + page, page[-1]
    assert read == sorted((item for item in entries if item["prefix"] == "A"),
                          key=lambda item: (-item["last"], -item["id"]))


def test_draws_that_share_numbers_are_all_found(store):
    """Released numbers are drawn again, in runs of other lengths and on into new numbers."""
    entries = [entry("draw", 1, 500), entry("release", 1, 500), entry("draw", 1, 1),
               entry("draw", 2, 12), entry("release", 2, 12), entry("draw", 2, 12),
               entry("draw", 13, 2000), entry("release", 13, 2000), entry("draw", 13, 13),
               entry("seal", 0, 0)]
    with store.writing():
        store.ledger_append(entries=entries)
    entries = [{**item, "id": number} for number, item in enumerate(entries, 1)]
    for number in (1, 2, 12, 13, 14, 500, 501, 2000, 2001):
        for kind in (None, "draw", "release"):
            filters = {"prefix": "A", "first": number, "last": number, "kind": kind}
            assert store.ledger_list(**filters, ascending=True, limit=20).entries \
                == [item for item in entries if passes(item, **filters)]
    assert store.ledger_list(prefix="A", kind="seal", limit=9).entries == entries[-1:]
    read, below = [], {"last": MAX, "id": MAX}
    while page := store.ledger_list(prefix="A", below=below, limit=1).entries:
        read, below = read + page, page[-1]
    assert [item["id"] for item in read] == [8, 7, 2, 1, 9, 6, 5, 4, 3, 10]
    assert store.ledger_ends(prefixes=["A"]).ends == [[2000, ""]]


def end_of(entries):
    drawn = jumped = 0
    for item in entries:
        if item["kind"] == "draw":
            drawn = max(drawn, item["last"])
        elif item["kind"] == "jump":
            jumped = max(jumped, item["last"])
        elif item["kind"] == "rewind":
            jumped = min(jumped, item["first"] - 1)
    hashes = [""] + [item["hash"] for item in entries if item["hash"]]
    return [max(drawn, jumped) if entries else -1, hashes[-1]]


def test_ledgers_end_where_a_model_does(store):
    chance = random.Random(2)
    ledgers = {f"{AWKWARD}{number}": [] for number in range(250)}
    for prefix, entries in ledgers.items():
        for _ in range(chance.randrange(7)):
            first = chance.randint(1, 50)
            entries.append(entry(chance.choice(["draw", "jump", "jump", "rewind", "void"]), first,
                                 first + chance.randrange(30), prefix,
                                 hash=chance.choice([None, f"{chance.getrandbits(256):064x}"])))
    with store.writing():
        store.ledger_append(entries=sum(ledgers.values(), []))
        assert store.ledger_ends(prefixes=list(ledgers)).ends == list(map(end_of, ledgers.values()))
    assert store.ledger_ends(prefixes=list(ledgers)).ends == list(map(end_of, ledgers.values()))
    assert store.rows_find(prefixes=["A"], ends=list(ledgers)).ends \
        == list(map(end_of, ledgers.values()))


def test_a_draw_of_release_1_0_is_wholly_open(store, database):
    insert_as_1_0(database, ("draw", "A", 1, 500), ("jump", "A", 501, 9000))
    assert [item["open"] for item in store.ledger_list(prefix="A", open=True, limit=9).entries] \
        == [500]
    found = store.ledger_list(prefix="A", first=400, last=600, limit=9).entries
    assert [(item["kind"], item["open"], item["hash"]) for item in found] \
        == [("jump", 0, None), ("draw", 500, None)]
