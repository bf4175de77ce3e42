"""`import` reads a spreadsheet's CSV as people save it, or says why not and imports nothing."""

import json

import pytest
from harness import cli, write_config

SHEET = 'prefix,sequence,remark\nDN-,00120,"Delivery notes; Köln, ""Süd"""\n报价-,88,\n'
ROWS = [("DN-", 120, 5, 'Delivery notes; Köln, "Süd"'), ("报价-", 88, 4, None)]
SERIES = [{"name": "invoice", "pattern": "INV-2026-{n:5}"}]


@pytest.fixture
def run(tmp_path, sqlite):
    config = write_config(tmp_path / "seq.yaml", {"backends": [sqlite.backend()], "series": SERIES})
    return lambda *words, **options: cli(*words, "-c", config, **options)


@pytest.fixture
def bring(run, tmp_path):
    def bring(sheet, name="sheet.csv"):
        (tmp_path / name).write_bytes(sheet.encode() if isinstance(sheet, str) else sheet)
        return run("import", tmp_path / name)
    return bring


def rows(run, *members):
    members = members or ("prefix", "sequence", "codeLength", "remark")
    lines = map(json.loads, run("export").stdout.splitlines())
    return [tuple(line.get(name) for name in members) for line in lines
            if line["type"] == "sequence"]


def separated(separator):
    return SHEET.replace(", ", "\0").replace(",", separator).replace("\0", ", ")


@pytest.mark.parametrize("sheet", [
    SHEET, SHEET.rstrip(), SHEET.replace("\n", "\r\n"), SHEET.replace("\n", "\r"),
    "\ufeff" + SHEET, separated(";"), separated("\t"), "sep=;\n" + separated(";"),
    "\ufeffsep=|\r\n" + separated("|"), f'The "last" numbers, 5" wide\n,,\n\n{SHEET}\n,,\n',
    SHEET.replace("prefix,sequence", '"PREFIX", Sequence '), SHEET.replace("\n", ",\n"),
    SHEET.replace("-,", "-\u00a0, "), SHEET.replace("88", "88.0")])
def test_a_sheet_reads_the_same_however_it_is_saved(run, bring, sheet):
    done = bring(sheet)
    assert done.returncode == 0, done
    assert rows(run) == ROWS


def test_a_sheet_from_excel_in_germany(run, bring):
    assert bring("\ufeffNummernkreise 2026;\r\nPrefix;Sequence\r\nDN-;00120\r\n",
                 "NUMMERN.CSV").returncode == 0
    assert run("next", "DN-").stdout == "DN-00121\n"


def test_the_optional_columns_from_standard_input(run):
    sheet = "Code Length;tenant;seq_name;Sequence;Prefix\n6;acme;Orders;007;SO\n;;;0;PO\n"
    assert run("import", "--csv", input=sheet).returncode == 0
    assert rows(run, "prefix", "sequence", "codeLength", "tenant", "seqName") \
        == [("SO", 7, 6, "acme", "Orders"), ("PO", 0, 4, None, "PO")]


def test_a_series_with_its_last_code(run, bring):
    done = bring("series,code,prefix,sequence\ninvoice,INV-2026-00317,,\n,,DN-,5\n")
    assert done.returncode == 0, done
    assert run("next", "series=invoice").stdout == "INV-2026-00318\n"
    assert run("next", "DN-").stdout == "DN-0006\n"


@pytest.mark.parametrize("sheet, message", [
    ("prefix;sequence\nA;1\nKöln;2\n".encode("cp1252"), "line 3: the file is not UTF-8"),
    (SHEET.encode("utf-16"), "line 1: the file is UTF-16"),
    (SHEET.encode("utf-16-be"), "line 1: the file is UTF-16"),
    (b"PK\3\4\x14\0\x06\0", "line 1: the file is a workbook"),
    (SHEET.replace("88", '"1,207"'), "line 3: sequence is 1,207"),
    (SHEET.replace("88", "1,207"), "line 3: it has 4 cells and the header has 3"),
    ("prefix,sequence,codeLength,remark\nA,1,207\n", "line 2: it has 3 cells"),
    *((f"title\nprefix;sequence\nA;1\nB;{counter}\n", f"line 4: sequence is {counter},")
      for counter in ("1,207", "1.207", "1 207", "1.2E+05", "-1", "9" * 19)),
    (SHEET.replace("88", ""), "line 3: sequence is missing"),
    ('x\nprefix,sequence,remark\n,1,"two\nlines"\n', "line 3: prefix is missing"),
    ('x\nprefix,sequence,remark\nA,1,"one line\n"\n\n,5,\n', "line 6: prefix is missing"),
    (SHEET + 'A,1,"open\nB,2,\n', "line 4: a quote is never closed"),
    (SHEET + 'A,1,5" disk\n', "line 4: a quote is out of place"),
    ("prefix;sequence\nA;1;2\n", "line 2: 2 is in column 3, which has no name"),
    (SHEET.replace("remark", "tennant"), "line 1: there is no column tennant"),
    (SHEET.replace("remark", "Sequence"), "line 1: there are two columns for sequence"),
    (SHEET.replace("sequence", "last"), "no line is a header"), ("", "no line is a header"),
    (SHEET + "A,1," + "x" * 2**20, "line 4: a row may have at most 1 MiB"),
], ids=lambda value: ascii(value[-30:]))
def test_a_sheet_that_could_be_misread_imports_nothing(bring, sqlite, sheet, message):
    done = bring(sheet)
    assert done.returncode == 1
    assert f"sheet.csv: {message}" in done.stderr and "nothing was imported" in done.stderr
    assert not sqlite.path.exists()
