"""On a real network, the round trips to the database decide how long a lone draw takes."""

from statistics import median_high

import pytest


@pytest.mark.parametrize("database, most", [("pgsql", 2), ("mysql", 3)], indirect=["database"])
def test_a_lone_invoice_with_a_key(serve, database, proxy, most):
    server = serve(database.backend(port=proxy.port),
                   series=[{"name": "invoice", "pattern": "INV-{yyyy}-{n:5}"}],
                   rules=[{"match": "INV*", "ledger": True}])
    client = server.line()
    client.ok("NEXT series=invoice key=first")
    draws = []
    for number in range(2, 22):
        before = len(proxy.requests)
        assert client.ask(f"NEXT series=invoice key=order-{number}").endswith(f"-{number:05}")
        draws.append(proxy.requests[before:])
    # The median, because the server's periodic work shares the proxy with a few of the draws.
    trips = median_high(map(len, draws))
    assert 0 < trips <= most, next(draw for draw in draws if len(draw) == trips)
    assert database.sql("SELECT COUNT(idem_key) FROM micro_seq_ledger") == [(21,)]
