"""Modules that must not be loaded, and where modules are looked for."""

import pytest

from harness import cli, write_config
from harness.compiler import compile_c

HEAD = "#include <micro-seq/KIND.h>\n"
DESCRIPTOR = "const struct seq_KIND seq_KIND = {.module = {.abi = %s}};\n"

# the module's source, and the words that the refusal must have
BROKEN = {
    "later ABI": (DESCRIPTOR % 99, "ABI version 99", "ABI version 2"),
    "earlier ABI": (DESCRIPTOR % 1, "ABI version 1", "ABI version 2"),
    "no descriptor": ("int something_else;\n", "seq_KIND"),
    "missing symbol": ("void absent(void);\nvoid call(void) { absent(); }\n", "absent"),
}


def check_with(folder, kind):
    """Checks a file that uses the module in folder/modules, which shadows an installed one."""
    path = write_config(folder / "c.yaml", "backends: [{name: main, driver: sqlite, path: a.db}]\n"
                                           "frontends: [{plugin: line, listen: '127.0.0.1:0'}]\n"
                                           "module_dirs: [modules]\n")
    done = cli("check", "-c", path)
    assert done.returncode == 2
    assert f"{path}:{1 if kind == 'driver' else 2}: {kind}: " in done.stderr
    return done.stderr


@pytest.fixture(params=["driver-sqlite.so", "plugin-line.so"])
def module(request, tmp_path):
    (tmp_path / "modules").mkdir()
    return tmp_path / "modules" / request.param


@pytest.mark.parametrize("fault", BROKEN)
def test_a_broken_module_is_refused(module, tmp_path, fault):
    kind = module.name.split("-")[0]
    source, *words = (text.replace("KIND", kind) for text in BROKEN[fault])
    (tmp_path / "module.c").write_text(HEAD.replace("KIND", kind) + source)
    compile_c(tmp_path / "module.c", module, "-shared", "-fPIC")
    message = check_with(tmp_path, kind)
    assert all(word in message for word in [str(module), *words]), message


def test_a_file_that_is_no_library_is_refused(module, tmp_path):
    module.write_text("not a library\n")
    assert str(module) in check_with(tmp_path, module.name.split("-")[0])


def test_a_missing_module_lists_those_installed():
    done = cli("schema", "oracle")
    assert done.returncode == 2
    assert all(name in done.stderr for name in ("oracle", "sqlite", "mysql", "pgsql"))
