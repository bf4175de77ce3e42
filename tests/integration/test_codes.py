"""The forms of a code on real databases, through export and import; and trying an import first."""

import json
import subprocess

import pytest

from harness import ROOT, cli, write_config
from harness.callers import caller, refused
from harness.process import find_program

DAY = {"date": "2026-08-15"}
FORMS = [
    {"name": name, "pattern": pattern, "restart": restart, "ledger": True}
    for name, pattern, restart in [
        ("mask", "P-{n:AA###}", "never"), ("hidden", "T{n:######:scramble=k3v9q}", "never"),
        ("lot", "L{yy}{MMM}{n:XXXX:scramble=Lot}{check:mod97}", "yearly"),
        ("roman", "{n:3}/SK/{MM:roman}/{yyyy}", "yearly"), ("digit", "Y{y}{n:3}", "yearly"),
        ("thai", "IV{yyyy+543}-{n:4}", "yearly"), ("short", "S{yy+543}{n:3}", "never"),
        ("taiwan", "W{yyyy-1911}-{n:3}", "never"),
        ("belgian", "+{yyyy}{n:6}{check:be97}", "yearly")]]
NAMES = [form["name"] for form in FORMS]
INVOICE = {"name": "invoice", "pattern": "INV-{yyyy}-{n:5}"}


@pytest.fixture
def site(tmp_path):
    """site(database, ...) gives run(*words), which demands success and returns the output."""
    def site(database, **config):
        folder = tmp_path / f"site{len(list(tmp_path.glob('site*')))}"
        folder.mkdir()
        path = write_config(folder / "seq.yaml", {"backends": [database.backend()], **config})

        def run(*words, status=0, **options):
            done = cli(*words, "-c", path, **options)
            assert done.returncode == status, done
            return done.stderr if status else done.stdout
        return run
    return site


def through_jq(lines):
    return subprocess.run([find_program("jq"), "-c", "."], input=lines, capture_output=True,
                          encoding="utf-8", check=True).stdout


def of_type(kind, export):
    return [line for line in map(json.loads, export.splitlines()) if line["type"] == kind]


@pytest.mark.parametrize("tenant", [{}, {"tenant": "acme"}])
def test_each_form_goes_on_after_export_and_import(serve, site, database, new_database, tenant):
    server = serve(database, series=FORMS)
    call, drawn, coming = caller(server), {}, {}
    for name in NAMES:
        drawn[name] = call("generate", series=name, size=3, key="k", **DAY, **tenant)
        call("void", series=name, code=drawn[name][1], **DAY, **tenant)
        coming[name] = call("preview", series=name, **DAY, **tenant)
    export = cli("export", "-c", server.config_path).stdout

    run = site(new_database("sqlite"), series=FORMS)
    run("import", input=through_jq(export))
    options = [f"{name}={value}" for name, value in {**DAY, **tenant}.items()]
    for name in NAMES:
        assert run("next", f"series={name}", "size=3", "key=k", *options).split() == drawn[name]
        assert run("next", f"series={name}", *options) == coming[name] + "\n"
        found = json.loads(run("parse", drawn[name][1], *options[1:], "--json"))
        assert (found["series"], found["number"], found["state"]) == (name, 2, "voided")
        audit = json.loads(run("audit", f"series={name}", *options, "--json"))
        assert (audit["open"], audit["voided"], audit["intact"]) == (3, 1, True)


def test_a_key_gives_the_same_codes_after_export_and_import(site, new_database):
    old, new = (site(new_database("sqlite"), series=FORMS) for _ in range(2))
    draws = [("next", f"series={name}", "size=3", "key=k", "date=2026-08-15", "tenant=acme")
             for name in NAMES]
    codes = [old(*draw) for draw in draws]
    export = old("export")
    assert len(of_type("key", export)) >= len(NAMES)
    assert of_type("key", through_jq(export)) == of_type("key", export)
    new("import", input=through_jq(export))
    assert [new(*draw) for draw in draws] == codes
    assert of_type("key", new("export")) == of_type("key", export)


def test_an_export_of_release_1_1_imports_with_its_expires_rounded(site, new_database):
    export = (ROOT / "tests/install/history/1.1.0/export.jsonl").read_text()
    rounded = export.replace(f'"expires":{2 ** 63 - 1}', '"expires":9223372036854776000')
    assert rounded != export
    keys = []
    for lines in (export, rounded, through_jq(export)):
        run = site(new_database("sqlite"))
        run("import", input=lines)
        assert run("next", "L", "size=3", "key=batch") == "L0001\nL0002\nL0003\n"
        assert run("next", "series=receipt", "tenant=acme", "size=2", "key=receipt-1",
                   "date=2027-03-01") == "001/27\n002/27\n"
        keys.append(of_type("key", run("export")))
    assert keys[0] == keys[1] == keys[2] != []


def test_scrambled_and_plain_codes_do_not_meet(serve, database):
    call = caller(serve(database, series=FORMS))
    code = call("next", series="hidden")
    call("create", prefix="T", codeLength=6, sequence=int(code[1:]) - 1)
    with refused("overlap", code):
        call("next", prefix="T")

    code = call("preview", series="hidden", tenant="acme")
    call("create", prefix="T", codeLength=6, sequence=int(code[1:]) - 1, tenant="acme")
    assert call("next", prefix="T", tenant="acme") == code
    with refused("overlap", code):
        call("next", series="hidden", tenant="acme")


def test_the_codes_of_a_long_scrambled_batch_parse_back(serve, sqlite):
    call = caller(serve(sqlite, series=FORMS))
    codes = call("generate", series="hidden", size=100000, tenant="acme")
    assert len(set(codes)) == 100000
    for number in (1, 2, 54321, 100000):
        assert call("parse", code=codes[number - 1], tenant="acme")["number"] == str(number)


def test_a_sheet_with_the_last_code_of_each_form(serve, site, new_database):
    call = caller(serve(new_database("sqlite"), series=FORMS))
    codes = {name: call("generate", series=name, size=13, **DAY)[-2:] for name in NAMES}
    run = site(new_database("sqlite"), series=FORMS)
    run("import", "--csv",
        input="series;code\n" + "".join(f"{name};{last}\n" for name, (last, _) in codes.items()))
    for name, (_, following) in codes.items():
        assert run("next", f"series={name}", "date=2026-08-15") == following + "\n"


SHEET = "series,code,prefix,sequence\ninvoice,INV-2026-00317,,\n,,DN-,00120\n"
FORECAST = {"INV-2026-: next is INV-2026-00318", "DN-: next is DN-00121"}


def test_a_dry_run_before_the_database_has_tables(site, database, tmp_path):
    run = site(database, series=[INVOICE])
    files = set(tmp_path.rglob("*"))
    output = run("import", "--csv", "--dry-run", input=SHEET)
    assert FORECAST <= set(output.splitlines()) and "would add 2 sequences" in output
    assert set(tmp_path.rglob("*")) == files
    if database.driver != "sqlite":
        assert not database.sql("SELECT 1 FROM information_schema.tables WHERE table_name = "
                                "'mdm_sequence' AND %s IN (table_schema, table_catalog)",
                                [database.backend()["database"]])
    run("import", "--csv", input=SHEET)
    assert run("next", "series=invoice", "date=2026-03-01") == "INV-2026-00318\n"


def test_a_dry_run_counts_what_is_stored_and_changes_none_of_it(site, database):
    run = site(database, series=[INVOICE])
    run("create", "DN-", "sequence=500")
    run("next", "series=invoice", "date=2026-03-01")
    before = run("export")
    output = run("import", "--csv", "--dry-run", input=SHEET)
    assert {"INV-2026-: next is INV-2026-00318", "DN-: next is DN-0501"} <= set(output.splitlines())
    assert run("export") == before
    assert run("next", "series=invoice", "date=2026-03-01") == "INV-2026-00002\n"


def test_a_dry_run_shows_a_draw_that_would_be_refused(site, sqlite):
    output = site(sqlite, series=FORMS)("import", "--csv", "--dry-run",
                                        input="series,code\nmask,P-ZZ999\n")
    assert "P-{n:AA###}: exhausted: " in output


@pytest.mark.parametrize("options", [[], ["--dry-run"]])
@pytest.mark.parametrize("row, cause", [
    ("invoice,INV-26-00317,,", "INV-26-00317"), ("invoce,INV-2026-00317,,", "invoce"),
    ("invoice,,,", "series and code"), ("invoice,INV-2026-00317,A,1", "not both"),
    (",,INV-2026-00317,5", "invoice"), (",,P-{n:AA###},676000", "end of this prefix's mask")])
def test_a_row_that_fits_no_series_imports_nothing(site, sqlite, options, row, cause):
    run = site(sqlite, series=[INVOICE, *FORMS])
    run("next", "A")
    before = run("export")
    message = run("import", "--csv", *options, input=f"{SHEET}{row}\n", status=1)
    assert "line 4" in message and cause in message
    assert run("export") == before


@pytest.mark.parametrize("options", [[], ["--dry-run"]])
def test_a_series_that_might_be_stored_before_the_database_exists(site, sqlite, options):
    run = site(sqlite, series=[INVOICE])
    message = run("import", "--csv", *options, input="series,code\nbill,INV-2026-00317\n", status=1)
    assert "line 2: there is no series named bill" in message and not sqlite.path.exists()
    run("import", "--csv", *options, input="series,code,tenant\ninvoice,INV-2026-00317,acme\n")
    assert run("next", "series=invoice", "date=2026-03-01", "tenant=acme") \
        == ("INV-2026-00001\n" if options else "INV-2026-00318\n")


def test_a_sheet_names_a_stored_series(site, sqlite):
    run = site(sqlite)
    run("define", "bill", "pattern={till}{n:AA#}", "vars.till=1,2", "tenant=acme")
    run("import", "--csv", input="series,code,tenant\nbill,2AZ9,acme\n")
    assert run("next", "series=bill", "vars.till=2", "tenant=acme") == "2BA0\n"
